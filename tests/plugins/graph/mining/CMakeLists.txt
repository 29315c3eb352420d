ksweep_add_tests(graph_mining_tests
  SOURCES counts_test.cpp reference_test.cpp simd_test.cpp
  LIBRARIES ksweep_graph_test_support ksweep::graph
  DEPENDS ksweep triangles_plugin cliques_plugin maximal_cliques_plugin)
