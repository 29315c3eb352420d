ksweep_add_plugin(pagerank
  SOURCES check.cpp openmp.cpp pagerank.cpp
  CUDA_SOURCES binned.cu binned_lists.cu simple.cu
  LIBRARIES ksweep::graph)
