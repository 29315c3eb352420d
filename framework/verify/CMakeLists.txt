if(KSWEEP_HAVE_CUDA)
  set(gpu_sources gpu_memory.cu)
  set(gpu_libraries CUDA::cudart_static)
else()
  set(gpu_sources no_gpu_memory.cpp)
endif()
ksweep_add_layer(verify
  SOURCES alteration.cpp answers.cpp arrays.cpp host_memory.cpp integrity.cpp mismatch.cpp
          tolerance.cpp unwritten.cpp ${gpu_sources}
  USES ksweep_device ksweep::abi
  LIBRARIES OpenMP::OpenMP_CXX ${gpu_libraries})
# It goes over every output after every run.
set_source_files_properties(host_memory.cpp PROPERTIES COMPILE_OPTIONS "-O3")

# Only so that the linter learns its flags.
add_library(ksweep_verify_stand_in OBJECT EXCLUDE_FROM_ALL no_gpu_memory.cpp)
target_link_libraries(ksweep_verify_stand_in PRIVATE ksweep_verify)
