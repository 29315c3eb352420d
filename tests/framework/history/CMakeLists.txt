set(example ${PROJECT_SOURCE_DIR}/examples/application)
ksweep_add_plugin(transpose SOURCES ${example}/plugin.cpp
  OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins/application)

ksweep_add_tests(history_tests
  SOURCES archive.cpp best_test.cpp change_test.cpp compare_test.cpp dump_test.cpp gate_test.cpp
    query_test.cpp reading_test.cpp selector_test.cpp total_test.cpp
  LIBRARIES ksweep_plan ksweep_report
  DEPENDS ksweep command_plugin pi_plugin spin_plugin transpose_plugin)
set_property(SOURCE best_test.cpp PROPERTY COMPILE_DEFINITIONS
             "KSWEEP_CXX=\"${CMAKE_CXX_COMPILER}\"" "KSWEEP_EXAMPLE=\"${example}\"")
configure_file(${PROJECT_SOURCE_DIR}/docs/database.md ${PROJECT_BINARY_DIR}/tests COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/results/h200.dump ${PROJECT_BINARY_DIR}/tests/h200.dump COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/docs/regressions-in-ci.md ${PROJECT_BINARY_DIR}/tests COPYONLY)
configure_file(format_1.dump ${PROJECT_BINARY_DIR}/tests/format_1.dump COPYONLY)
configure_file(format_2.dump ${PROJECT_BINARY_DIR}/tests/format_2.dump COPYONLY)
