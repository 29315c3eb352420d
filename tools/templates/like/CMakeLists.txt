cmake_minimum_required(VERSION 3.22)
project(@NAME@ LANGUAGES CXX)

# Your variants start as copies: "@NAME@" is in ${gpu_variant}.cu, and "@NAME@_cpu" in openmp.cpp.
# The other files are the kernel's problem and its check, which ranking relies on.
find_package(ksweep REQUIRED COMPONENTS graph)
ksweep_add_plugin(@NAME@
  SOURCES ${host_sources}
  CUDA_SOURCES ${device_sources}
  LIBRARIES ksweep::graph)
