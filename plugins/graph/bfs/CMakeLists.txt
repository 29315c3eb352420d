ksweep_add_plugin(bfs
  SOURCES bfs.cpp openmp.cpp
  CUDA_SOURCES hybrid.cu simple.cu
  LIBRARIES ksweep::graph)
