add_library(ksweep_graph_io STATIC
  array.cpp build.cpp generate.cpp graph.cpp load.cpp names.cpp)
target_include_directories(ksweep_graph_io PUBLIC include PRIVATE .)
target_link_libraries(ksweep_graph_io PRIVATE OpenMP::OpenMP_CXX fmt::fmt)
