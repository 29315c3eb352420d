ksweep_add_plugin(link_prediction
  SOURCES hold_out.cpp link_prediction.cpp openmp.cpp reference.cpp weights.cpp
  LIBRARIES ksweep::graph)
