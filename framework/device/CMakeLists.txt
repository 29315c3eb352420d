if(KSWEEP_HAVE_CUDA)
  set(gpu_sources cuda_device.cpp gate.cu nvml.cpp)
  set(gpu_libraries CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  set(gpu_sources no_cuda.cpp)
endif()
ksweep_add_layer(device
  SOURCES cpu_device.cpp host.cpp ${gpu_sources}
  USES ksweep_core
  LIBRARIES OpenMP::OpenMP_CXX ${gpu_libraries})

# Only so that the linter learns its flags.
add_library(ksweep_no_cuda OBJECT EXCLUDE_FROM_ALL no_cuda.cpp)
target_link_libraries(ksweep_no_cuda PRIVATE ksweep_device)
