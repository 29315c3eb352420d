# Each kernel's own check, linked with faulty variants in place of its real ones.
add_library(faulty_path_variants OBJECT faulty_variants.cpp)
target_include_directories(faulty_path_variants PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
target_link_libraries(faulty_path_variants PRIVATE ksweep::graph)
target_compile_options(faulty_path_variants PRIVATE -O0)
foreach(kernel bfs sssp)
  ksweep_add_plugin(faulty_${kernel}
    SOURCES "$<FILTER:$<TARGET_OBJECTS:${kernel}_plugin>,INCLUDE,/(${kernel}|weights)[.]cpp>"
    LIBRARIES faulty_path_variants ksweep::graph
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty-path-plugins)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_path_tests
  SOURCES answers_test.cpp faults_test.cpp reading_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep command_plugin pagerank_plugin ${plugins})
