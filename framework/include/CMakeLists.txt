add_library(ksweep_abi INTERFACE)
add_library(ksweep::abi ALIAS ksweep_abi)
target_include_directories(ksweep_abi INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_library(ksweep_sdk INTERFACE)
add_library(ksweep::sdk ALIAS ksweep_sdk)
target_link_libraries(ksweep_sdk INTERFACE ksweep::abi OpenMP::OpenMP_CXX)
if(KSWEEP_HAVE_CUDA)
  target_compile_definitions(ksweep_sdk INTERFACE KSWEEP_CUDA=1)
  target_link_libraries(ksweep_sdk INTERFACE CUDA::cudart_static)
  target_compile_options(ksweep_sdk INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-fopenmp>")
endif()
