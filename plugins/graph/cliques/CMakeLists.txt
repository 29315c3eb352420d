ksweep_add_plugin(cliques
  SOURCES binomials.cpp cliques.cpp openmp.cpp reference.cpp
  CUDA_SOURCES bitset.cu listing.cu listing_light.cu simple.cu
  LIBRARIES ksweep::graph)
