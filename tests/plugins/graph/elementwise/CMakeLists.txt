ksweep_add_faulty_variants(faulty_graph_variants)
foreach(kernel kcore coloring similarity)
  ksweep_add_faulty_plugin(${kernel} faulty-graph-plugins LIBRARIES faulty_graph_variants)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_elementwise_tests
  SOURCES answers_test.cpp checks_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${plugins})
