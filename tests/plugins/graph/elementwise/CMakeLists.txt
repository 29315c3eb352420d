# Each kernel's own check, linked with faulty variants in place of its real ones.
add_library(faulty_graph_variants OBJECT faulty_variants.cpp)
target_include_directories(faulty_graph_variants PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
target_link_libraries(faulty_graph_variants PRIVATE ksweep::graph)
target_compile_options(faulty_graph_variants PRIVATE -O0)
foreach(kernel kcore coloring similarity)
  ksweep_add_plugin(faulty_${kernel}
    SOURCES "$<FILTER:$<TARGET_OBJECTS:${kernel}_plugin>,INCLUDE,/(${kernel}|reference)[.]cpp>"
    LIBRARIES faulty_graph_variants ksweep::graph
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty-graph-plugins)
  list(APPEND plugins ${kernel}_plugin faulty_${kernel}_plugin)
endforeach()

ksweep_add_tests(graph_elementwise_tests
  SOURCES answers_test.cpp checks_test.cpp
  LIBRARIES ksweep_graph_test_support
  DEPENDS ksweep ${plugins})
