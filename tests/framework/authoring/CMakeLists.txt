ksweep_add_tests(authoring_tests
  SOURCES install_test.cpp tools_test.cpp
  LIBRARIES ksweep_runner
  DEPENDS ksweep ksweep-graph fixture_plugins vector_add_plugin triangles_plugin)
target_compile_definitions(authoring_tests PRIVATE
  "KSWEEP_CMAKE=\"${CMAKE_COMMAND}\"" "KSWEEP_SANITIZED=$<BOOL:${KSWEEP_SANITIZE}>")
