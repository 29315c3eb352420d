ksweep_add_plugin(components
  SOURCES components.cpp openmp.cpp
  CUDA_SOURCES afforest.cu simple.cu
  LIBRARIES ksweep::graph)
