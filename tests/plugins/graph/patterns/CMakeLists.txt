ksweep_add_faulty_variants(faulty_pattern_variants)
foreach(kernel clique_stars link_prediction subgraphs)
  ksweep_add_faulty_plugin(${kernel} faulty-pattern-plugins LIBRARIES faulty_pattern_variants)
  list(APPEND pattern_plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_pattern_tests
  SOURCES clique_stars_test.cpp link_prediction_test.cpp subgraphs_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${pattern_plugins})
