ksweep_add_plugin(clique_stars
  SOURCES clique_stars.cpp openmp.cpp reference.cpp
  LIBRARIES ksweep::graph)
