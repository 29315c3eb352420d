# Plugins link this too. It has no OpenMP, which would let OMP_PROC_BIND pin the coordinator.
ksweep_add_layer(support
  SOURCES atomic_file.cpp capture.cpp children.cpp disk_cache.cpp encoding.cpp files.cpp hash.cpp
          expression.cpp expression_parser.cpp expression_tokens.cpp formulas.cpp operand.cpp
          programs.cpp spawn.cpp temporary_folder.cpp text.cpp toolkits.cpp
  USES fmt::fmt
  LIBRARIES xxHash::xxhash)
# It checks gigabytes.
set_source_files_properties(disk_cache.cpp PROPERTIES COMPILE_OPTIONS -O3)
# `where` runs these for each point of a space.
set_source_files_properties(expression.cpp operand.cpp PROPERTIES COMPILE_OPTIONS -O2)
