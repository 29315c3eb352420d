add_library(ksweep_graph STATIC
  adjacency_table.cpp answer_table.cpp bit_matrix.cpp clique_lists.cpp degree_order.cpp hub_rows.cpp
  orient.cpp pivot_on_cpu.cpp
  problem.cpp random_part.cpp ranked.cpp reference.cpp simd.cpp traversal.cpp)
add_library(ksweep::graph ALIAS ksweep_graph)
target_include_directories(ksweep_graph PUBLIC include)
target_link_libraries(ksweep_graph PUBLIC ksweep::sdk ksweep_graph_io
                                   PRIVATE ksweep_support Threads::Threads)
if(KSWEEP_HAVE_CUDA)
  target_sources(ksweep_graph PRIVATE
    degree_order_device.cu device_graph.cpp device_steps.cu edge_test.cu lower_lists.cu
    orient_device.cu pivot_on_gpu.cu)
endif()
ksweep_compile_in_batches(ksweep_graph)
