ksweep_add_plugin(kcore
  SOURCES kcore.cpp openmp.cpp
  CUDA_SOURCES peel.cu
  LIBRARIES ksweep::graph)
