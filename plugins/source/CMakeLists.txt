# The runtime loads code from memory since CUDA 12.8.
if(NOT KSWEEP_HAVE_CUDA OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  ksweep_add_plugin(source SOURCES unavailable.cpp)
  return()
endif()

# All that works without a GPU. NVRTC is large, so it is opened on demand and never linked.
add_library(ksweep_source STATIC
  arguments.cpp compiler.cpp declaration.cpp element.cpp expression.cpp npy.cpp nvcc.cpp
  nvrtc.cpp params.cpp ptx.cpp source_file.cpp text.cpp toolkit.cpp uses.cpp)
target_include_directories(ksweep_source PUBLIC .)
target_link_libraries(ksweep_source PUBLIC ksweep_support PRIVATE ksweep::sdk ${CMAKE_DL_LIBS})
set_property(SOURCE toolkit.cpp PROPERTY COMPILE_DEFINITIONS
  KSWEEP_NVCC="${CMAKE_CUDA_COMPILER}" KSWEEP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

ksweep_add_plugin(source SOURCES source.cpp LIBRARIES ksweep_source)

# Only so that the linter learns its flags.
add_library(source_unavailable OBJECT EXCLUDE_FROM_ALL unavailable.cpp)
target_link_libraries(source_unavailable PRIVATE ksweep::sdk)
