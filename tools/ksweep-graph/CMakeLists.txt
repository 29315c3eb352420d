add_executable(ksweep-graph main.cpp commands.cpp)
target_compile_definitions(ksweep-graph PRIVATE KSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ksweep-graph PRIVATE
  ksweep_graph_io Boost::program_options fmt::fmt nlohmann_json::nlohmann_json)
ksweep_compile_in_batches(ksweep-graph)
