ksweep_add_faulty_variants(faulty_path_variants)
foreach(kernel bfs sssp)
  ksweep_add_faulty_plugin(${kernel} faulty-path-plugins LIBRARIES faulty_path_variants)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_path_tests
  SOURCES answers_test.cpp faults_test.cpp reading_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep command_plugin pagerank_plugin ${plugins})
