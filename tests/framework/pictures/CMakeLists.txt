ksweep_add_tests(picture_tests
  SOURCES browser_test.cpp invented.cpp report_test.cpp
  LIBRARIES ksweep_plan ksweep_report
  DEPENDS ksweep pi_plugin)
configure_file(inspector.html ${PROJECT_BINARY_DIR}/tests/inspector.html COPYONLY)
