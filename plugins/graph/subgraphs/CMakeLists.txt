ksweep_add_plugin(subgraphs
  SOURCES embeddings.cpp folding.cpp formula.cpp homomorphisms.cpp neighbourhoods.cpp openmp.cpp
          pattern.cpp pattern_input.cpp plan.cpp probe.cpp pruning.cpp reference.cpp subgraphs.cpp
          terms.cpp threads.cpp triangles.cpp wedges.cpp
  CUDA_SOURCES gpu_folding.cu gpu_neighbourhoods.cu gpu_search.cu gpu_triangles.cu gpu_wedges.cu
               planned.cu
  LIBRARIES ksweep::graph)
