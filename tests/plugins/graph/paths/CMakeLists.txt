add_library(faulty_path_variants OBJECT faulty_variants.cpp)
target_include_directories(faulty_path_variants PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
target_link_libraries(faulty_path_variants PRIVATE ksweep::graph)
target_compile_options(faulty_path_variants PRIVATE -O0)
foreach(kernel bfs sssp)
  ksweep_add_faulty_plugin(${kernel} faulty-path-plugins LIBRARIES faulty_path_variants)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_path_tests
  SOURCES answers_test.cpp faults_test.cpp reading_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep command_plugin pagerank_plugin ${plugins})
