# The runtime loads code from memory since CUDA 12.8.
if(NOT KSWEEP_HAVE_CUDA OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  ksweep_add_plugin(source SOURCES unavailable.cpp)
  return()
endif()

# All that works without a GPU. NVRTC is large, so it is opened on demand and never linked.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS adapter.hpp)
file(READ adapter.hpp adapter_header)
configure_file(adapter_header.cpp.in adapter_header.cpp @ONLY)
add_library(ksweep_source STATIC
  adapter_code.cpp ${CMAKE_CURRENT_BINARY_DIR}/adapter_header.cpp arguments.cpp callee.cpp checked_job.cpp
  compiler.cpp declaration.cpp element.cpp expression.cpp geometry.cpp job.cpp macros.cpp npy.cpp
  nvcc.cpp nvrtc.cpp outline.cpp params.cpp ptx.cpp ptx_flow.cpp source_file.cpp symbols.cpp
  text.cpp toolkit.cpp uses.cpp)
target_include_directories(ksweep_source PUBLIC .)
target_link_libraries(ksweep_source PUBLIC ksweep_support PRIVATE ksweep::sdk ${CMAKE_DL_LIBS})
set_property(SOURCE toolkit.cpp PROPERTY COMPILE_DEFINITIONS
  KSWEEP_NVCC="${CMAKE_CUDA_COMPILER}" KSWEEP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
ksweep_compile_in_batches(ksweep_source)

ksweep_add_plugin(source SOURCES call.cpp device_call.cpp host_call.cpp host_library.cpp loader.cpp source.cpp LIBRARIES ksweep_source)

# Only so that the linter learns its flags.
add_library(source_unavailable OBJECT EXCLUDE_FROM_ALL unavailable.cpp)
target_link_libraries(source_unavailable PRIVATE ksweep::sdk)
