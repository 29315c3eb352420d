# For the plugins that start other programs.
add_library(ksweep_plugin_common STATIC spawn.cpp temporary_folder.cpp)
target_include_directories(ksweep_plugin_common PUBLIC .)
target_link_libraries(ksweep_plugin_common PRIVATE ksweep::abi OpenMP::OpenMP_CXX)
