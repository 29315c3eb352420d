get_property(bundled_plugins GLOBAL PROPERTY KSWEEP_BUNDLED_PLUGINS)
ksweep_add_tests(authoring_tests
  SOURCES install_test.cpp sanitize_test.cpp tools_test.cpp
  LIBRARIES ksweep_inspect
  DEPENDS ksweep ksweep-graph fixture_plugins ${bundled_plugins})
target_compile_definitions(authoring_tests PRIVATE
  "KSWEEP_CMAKE=\"${CMAKE_COMMAND}\"" "KSWEEP_SANITIZED=$<BOOL:${KSWEEP_SANITIZE}>")
