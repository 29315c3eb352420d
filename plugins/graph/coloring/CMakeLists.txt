ksweep_add_plugin(coloring
  SOURCES coloring.cpp openmp.cpp
  CUDA_SOURCES greedy.cu ranking.cu
  LIBRARIES ksweep::graph)
