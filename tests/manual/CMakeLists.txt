ksweep_add_tests(manual_tests
  SOURCES links_test.cpp walk_through_test.cpp
  DEPENDS ksweep pi_plugin triangles_plugin cliques_plugin maximal_cliques_plugin command_plugin
          source_plugin)
target_compile_definitions(manual_tests PRIVATE
  "KSWEEP_CMAKE=\"${CMAKE_COMMAND}\"" "KSWEEP_SOURCE=\"${PROJECT_SOURCE_DIR}\""
  "KSWEEP_HAVE_CUDA=$<BOOL:${KSWEEP_HAVE_CUDA}>" "KSWEEP_SANITIZED=$<BOOL:${KSWEEP_SANITIZE}>")
