ksweep_add_plugin(compiling SOURCES compiling.cpp
  OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins/compiling)
ksweep_add_tests(source_tests SOURCES ahead_test.cpp program_test.cpp
  DEPENDS ksweep source_plugin compiling_plugin)
foreach(example convolution.cu histogram.cu layer_norm.cu matmul.cu pi.cu pi_program.cu reduction.cu
                saxpy.cu sgemm.cu)
  configure_file(${PROJECT_SOURCE_DIR}/examples/${example}
                 ${PROJECT_BINARY_DIR}/tests/examples/${example} COPYONLY)
endforeach()

if(TARGET ksweep_source)
  target_sources(source_tests PRIVATE dry_run_test.cpp gpu_test.cpp outline_test.cpp parts_test.cpp
                                      real_code_test.cpp uses_test.cpp)
  target_link_libraries(source_tests PRIVATE ksweep_source ksweep::sdk)
endif()
