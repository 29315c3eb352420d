ksweep_add_plugin(link_prediction
  SOURCES hold_out.cpp link_prediction.cpp openmp.cpp reference.cpp weights.cpp
  CUDA_SOURCES degree_search.cu pool.cu rounds.cu wedge_search.cu
  LIBRARIES ksweep::graph)
