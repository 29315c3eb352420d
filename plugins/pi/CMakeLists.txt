ksweep_add_plugin(pi SOURCES pi.cpp problem.cpp scalar.cpp simd.cpp CUDA_SOURCES gpu.cu)
# The scalar variant must stay scalar, and the SIMD one needs fused multiply-adds.
set_source_files_properties(scalar.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
set_source_files_properties(simd.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
