add_library(ksweep_test_support STATIC main.cpp process.cpp scratch.cpp session.cpp)
target_include_directories(ksweep_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ksweep_test_support PUBLIC Catch2::Catch2 ksweep_support PRIVATE SQLite::SQLite3)
target_compile_options(ksweep_test_support PRIVATE -O0)
