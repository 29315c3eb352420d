ksweep_add_plugin(maximal_cliques
  SOURCES maximal_cliques.cpp openmp.cpp reference.cpp
  CUDA_SOURCES bitset.cu
  LIBRARIES ksweep::graph)
