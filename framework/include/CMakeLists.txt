add_library(ksweep_abi INTERFACE)
add_library(ksweep::abi ALIAS ksweep_abi)
target_include_directories(ksweep_abi INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

ksweep_define_sdk(${CMAKE_CURRENT_SOURCE_DIR})
