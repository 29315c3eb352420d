ksweep_add_plugin(subgraphs
  SOURCES census.cpp embeddings.cpp folding.cpp formula.cpp homomorphisms.cpp neighbourhoods.cpp
          openmp.cpp pattern.cpp pattern_input.cpp plan.cpp reference.cpp subgraphs.cpp
          threads.cpp triangles.cpp wedges.cpp
  LIBRARIES ksweep::graph)
