ksweep_add_plugin(sssp
  SOURCES sssp.cpp openmp.cpp weights.cpp
  CUDA_SOURCES near_far.cu
  LIBRARIES ksweep::graph)
