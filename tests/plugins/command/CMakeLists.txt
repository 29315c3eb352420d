ksweep_add_tests(command_tests SOURCES command_test.cpp params_test.cpp
  DEPENDS ksweep ksweep-graph command_plugin triangles_plugin)
