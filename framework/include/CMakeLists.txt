add_library(ksweep_abi INTERFACE)
add_library(ksweep::abi ALIAS ksweep_abi)
target_include_directories(ksweep_abi INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_library(ksweep_sdk INTERFACE)
add_library(ksweep::sdk ALIAS ksweep_sdk)
target_link_libraries(ksweep_sdk INTERFACE ksweep::abi OpenMP::OpenMP_CXX)
if(KSWEEP_HAVE_CUDA)
  target_compile_definitions(ksweep_sdk INTERFACE KSWEEP_CUDA=1)
  target_link_libraries(ksweep_sdk INTERFACE CUDA::cudart_static)
  # CMake before 3.25.2 does not know C++20 for CUDA, so nvcc is told directly.
  target_compile_options(ksweep_sdk INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-fopenmp>")
endif()
