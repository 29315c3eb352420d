add_library(no_locks MODULE no_locks.c)
target_link_libraries(no_locks PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(no_locks PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

ksweep_add_tests(storage_tests
  SOURCES files_test.cpp nights_test.cpp resuming_test.cpp secrets_test.cpp
  DEPENDS ksweep command_plugin probe_plugin no_locks)
