add_library(faulty_pattern_variants OBJECT faulty_variants.cpp)
target_include_directories(faulty_pattern_variants PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
target_link_libraries(faulty_pattern_variants PRIVATE ksweep::graph)
target_compile_options(faulty_pattern_variants PRIVATE -O0)
foreach(kernel clique_stars link_prediction subgraphs)
  ksweep_add_faulty_plugin(${kernel} faulty-pattern-plugins LIBRARIES faulty_pattern_variants)
  list(APPEND pattern_plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_pattern_tests
  SOURCES clique_stars_test.cpp link_prediction_test.cpp subgraphs_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${pattern_plugins})
