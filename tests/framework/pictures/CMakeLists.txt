ksweep_add_tests(picture_tests
  SOURCES browser_test.cpp figures_test.cpp invented.cpp report_test.cpp tables_test.cpp
  LIBRARIES ksweep_plan ksweep_report
  DEPENDS ksweep pi_plugin)
set_property(SOURCE browser_test.cpp PROPERTY COMPILE_DEFINITIONS
             "KSWEEP_SANITIZED=$<BOOL:${KSWEEP_SANITIZE}>")
foreach(page explorer.html inspector.html)
  configure_file(${page} ${PROJECT_BINARY_DIR}/tests/${page} COPYONLY)
endforeach()
