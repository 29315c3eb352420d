ksweep_add_plugin(clique_stars
  SOURCES clique_stars.cpp openmp.cpp reference.cpp
  CUDA_SOURCES bitset.cu
  LIBRARIES ksweep::graph)
