ksweep_add_plugin(contraction
  SOURCES contraction.cpp engine.cpp network.cpp openmp.cpp order.cpp plan.cpp reference.cpp
          slicing.cpp values.cpp)
# The products need fused multiply-adds.
set_source_files_properties(engine.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
