add_library(ksweep_graph STATIC
  problem.cpp)
add_library(ksweep::graph ALIAS ksweep_graph)
target_include_directories(ksweep_graph PUBLIC include)
target_link_libraries(ksweep_graph PUBLIC ksweep::sdk ksweep_graph_io)
if(KSWEEP_HAVE_CUDA)
  target_sources(ksweep_graph PRIVATE
    device_graph.cpp)
endif()
