# ksweep_add_plugin(NAME SOURCES file... [CUDA_SOURCES file...] [LIBRARIES target...]
#                   [OUTPUT_DIRECTORY folder])
#
# Builds the plugin NAME.so, as the target NAME_plugin. With no CUDA toolkit, CUDA_SOURCES are left
# out and the .cu files among SOURCES are compiled as C++, which keeps their CPU variants.
function(ksweep_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY" "SOURCES;CUDA_SOURCES;LIBRARIES")
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin/plugins)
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
  set_target_properties(${name}_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${arg_OUTPUT_DIRECTORY}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()
