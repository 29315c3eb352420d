ksweep_add_tests(contraction_tests
  SOURCES contraction_test.cpp engine_test.cpp
          "$<FILTER:$<TARGET_OBJECTS:contraction_plugin>,EXCLUDE,/(contraction|openmp)[.]cpp[.]o>"
  LIBRARIES ksweep::sdk
  DEPENDS ksweep contraction_plugin)
target_include_directories(contraction_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
