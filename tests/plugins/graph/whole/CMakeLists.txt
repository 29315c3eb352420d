# Each kernel's own check, linked with faulty variants in place of its real ones.
foreach(kernel components pagerank)
  ksweep_add_plugin(faulty_${kernel}
    SOURCES faulty_${kernel}.cpp
            "$<FILTER:$<TARGET_OBJECTS:${kernel}_plugin>,INCLUDE,/(${kernel}|check)[.]cpp>"
    LIBRARIES ksweep::graph
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty-whole-graph-plugins)
  target_include_directories(faulty_${kernel}_plugin PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
  target_compile_options(faulty_${kernel}_plugin PRIVATE -O0)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_whole_tests
  SOURCES components_test.cpp pagerank_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${plugins})
