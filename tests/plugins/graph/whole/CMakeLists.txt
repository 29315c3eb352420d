foreach(kernel components pagerank)
  ksweep_add_faulty_plugin(${kernel} faulty-whole-graph-plugins SOURCES faulty_${kernel}.cpp)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_whole_tests
  SOURCES components_test.cpp kcore_test.cpp pagerank_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep kcore_plugin ${plugins})
