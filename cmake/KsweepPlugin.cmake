# What building a plugin takes, in ksweep's own tree and through find_package(ksweep).

option(KSWEEP_DEVICE_DEBUG "Compile plugins' kernels for cuda-gdb (-G); they run far slower" OFF)
option(KSWEEP_KEEP_PTX "Keep the PTX of each plugin's kernels in ptx/NAME in the build folder" OFF)

# Defines ksweep::sdk over the headers in this folder.
function(ksweep_define_sdk include_directory)
  add_library(ksweep_sdk INTERFACE)
  add_library(ksweep::sdk ALIAS ksweep_sdk)
  target_include_directories(ksweep_sdk INTERFACE ${include_directory})
  target_compile_features(ksweep_sdk INTERFACE cxx_std_20)
  target_link_libraries(ksweep_sdk INTERFACE OpenMP::OpenMP_CXX)
  if(NOT KSWEEP_HAVE_CUDA)
    return()
  endif()
  set(debugging -lineinfo)
  if(KSWEEP_DEVICE_DEBUG)
    set(debugging -g -G)
  endif()
  target_compile_definitions(ksweep_sdk INTERFACE KSWEEP_CUDA=1)
  target_link_libraries(ksweep_sdk INTERFACE CUDA::cudart_static)
  target_compile_options(ksweep_sdk INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${debugging};-Xcompiler=-fopenmp>")
endfunction()

# ksweep_add_plugin(NAME SOURCES file... [CUDA_SOURCES file...] [LIBRARIES target...]
#                   [OUTPUT_DIRECTORY folder])
#
# Builds the plugin NAME.so in the build folder, as the target NAME_plugin. With no CUDA toolkit,
# CUDA_SOURCES are left out and the .cu files among SOURCES are compiled as C++, which keeps their
# CPU variants.
function(ksweep_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY" "SOURCES;CUDA_SOURCES;LIBRARIES")
  if(NOT arg_OUTPUT_DIRECTORY AND KSWEEP_BUNDLED_PLUGIN_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${KSWEEP_BUNDLED_PLUGIN_DIRECTORY})
    set_property(GLOBAL APPEND PROPERTY KSWEEP_BUNDLED_PLUGINS ${name}_plugin)
  elseif(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  endif()
  if(KSWEEP_HAVE_CUDA)
    list(APPEND arg_SOURCES ${arg_CUDA_SOURCES})
  else()
    set(portable ${arg_SOURCES})
    list(FILTER portable INCLUDE REGEX "\\.cu$")
    if(portable)
      set_source_files_properties(${portable} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++")
    endif()
  endif()

  add_library(${name}_plugin MODULE ${arg_SOURCES})
  target_link_libraries(${name}_plugin PRIVATE ksweep::sdk ${arg_LIBRARIES})
  # A missing symbol should fail the build, not the first campaign.
  if(NOT KSWEEP_SANITIZE)
    target_link_options(${name}_plugin PRIVATE LINKER:--no-undefined)
  endif()
  if(KSWEEP_KEEP_PTX)
    set(kept ${CMAKE_BINARY_DIR}/ptx/${name})
    file(MAKE_DIRECTORY ${kept})
    target_compile_options(${name}_plugin PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--keep;--keep-dir=${kept}>")
  endif()
  set_target_properties(${name}_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${arg_OUTPUT_DIRECTORY}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()
