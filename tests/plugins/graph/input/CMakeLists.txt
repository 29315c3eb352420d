ksweep_add_tests(graph_input_tests
  SOURCES archives_test.cpp cache_test.cpp formats_test.cpp layouts_test.cpp program_test.cpp
          property_test.cpp
  LIBRARIES ksweep_graph_io LibArchive::LibArchive nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
            ZLIB::ZLIB
  DEPENDS ksweep-graph)
target_compile_definitions(graph_input_tests PRIVATE
  KSWEEP_GRAPH_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# With Clang this is a libFuzzer program (see docs/development.md). Elsewhere it is only compiled.
option(KSWEEP_FUZZ "Build fuzz_graph_readers (needs Clang)" OFF)
if(KSWEEP_FUZZ)
  add_executable(fuzz_graph_readers fuzz_readers.cpp)
  target_compile_options(ksweep_graph_io PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(fuzz_graph_readers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_graph_readers OBJECT fuzz_readers.cpp)
endif()
target_include_directories(fuzz_graph_readers PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph/input)
target_link_libraries(fuzz_graph_readers PRIVATE ksweep_graph_io ksweep_support OpenMP::OpenMP_CXX)
