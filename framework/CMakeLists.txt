# ksweep_add_layer(NAME SOURCES file... [USES target...] [LIBRARIES target...])
#
# Builds the current folder as ksweep_NAME. Its headers are reached as "NAME/file.hpp" through a
# link that only its users can see, so an include that runs the wrong way fails the build.
function(ksweep_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  set(view ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  add_library(ksweep_${name} STATIC ${arg_SOURCES})
  target_include_directories(ksweep_${name} PUBLIC ${view})
  target_link_libraries(ksweep_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
  # Nothing here is hot enough to repay the compile time of -O3.
  target_compile_options(ksweep_${name} PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>")
  # Plugins link support, and should get only the files that they use.
  if(NOT name STREQUAL "support")
    ksweep_compile_in_batches(ksweep_${name})
  endif()
endfunction()

foreach(folder include support core plan store device verify worker runner campaign report cluster
               inspect cli)
  add_subdirectory(${folder})
endforeach()
