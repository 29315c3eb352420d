set(kernels bfs sssp kcore triangles cliques maximal_cliques coloring similarity components pagerank)
list(TRANSFORM kernels APPEND _plugin)
ksweep_add_tests(graph_saving_tests
  SOURCES saving_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep command_plugin ${kernels})
