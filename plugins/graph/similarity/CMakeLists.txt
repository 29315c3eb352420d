ksweep_add_plugin(similarity
  SOURCES similarity.cpp reference.cpp openmp.cpp
  CUDA_SOURCES triangles.cu
  LIBRARIES ksweep::graph)
