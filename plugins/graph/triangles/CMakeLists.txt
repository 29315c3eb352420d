ksweep_add_plugin(triangles
  SOURCES triangles.cpp openmp.cpp reference.cpp
  CUDA_SOURCES bitmap.cu simple.cu slabs.cu
  LIBRARIES ksweep::graph)
