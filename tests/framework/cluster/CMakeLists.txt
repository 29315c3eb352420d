ksweep_add_plugin(gate SOURCES gate.cpp OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins/gate)

ksweep_add_tests(cluster_tests
  SOURCES jobs_test.cpp resources_test.cpp slurm_test.cpp submit_test.cpp
  DEPENDS ksweep gate_plugin pi_plugin vector_add_plugin source_plugin command_plugin)
target_compile_definitions(cluster_tests PRIVATE "KSWEEP_HAVE_CUDA=$<BOOL:${KSWEEP_HAVE_CUDA}>")
foreach(script one-node-slurm small-image)
  configure_file(${script} ${PROJECT_BINARY_DIR}/tests/${script} COPYONLY)
endforeach()
