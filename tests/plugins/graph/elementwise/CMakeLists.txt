add_library(faulty_graph_variants OBJECT faulty_variants.cpp)
target_include_directories(faulty_graph_variants PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
target_link_libraries(faulty_graph_variants PRIVATE ksweep::graph)
target_compile_options(faulty_graph_variants PRIVATE -O0)
foreach(kernel kcore coloring similarity)
  ksweep_add_faulty_plugin(${kernel} faulty-graph-plugins LIBRARIES faulty_graph_variants)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_elementwise_tests
  SOURCES answers_test.cpp checks_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${plugins})
