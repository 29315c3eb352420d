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
