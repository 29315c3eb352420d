add_library(ksweep_graph STATIC
  adjacency_table.cpp bit_matrix.cpp orient.cpp pivot_on_cpu.cpp problem.cpp reference.cpp)
target_sources(ksweep_graph PRIVATE hub_rows.cpp simd.cpp)
add_library(ksweep::graph ALIAS ksweep_graph)
target_sources(ksweep_graph PRIVATE degree_order.cpp)
target_include_directories(ksweep_graph PUBLIC include)
target_link_libraries(ksweep_graph PUBLIC ksweep::sdk ksweep_graph_io
                                   PRIVATE fmt::fmt xxHash::xxhash Threads::Threads)
target_sources(ksweep_graph PRIVATE traversal.cpp)
if(KSWEEP_HAVE_CUDA)
  target_sources(ksweep_graph PRIVATE
    device_graph.cpp device_steps.cu edge_test.cu orient_device.cu pivot_on_gpu.cu)
endif()
