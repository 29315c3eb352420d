# A kernel's own check, with faulty variants in place of its real ones, in build/tests/FOLDER.
function(ksweep_add_faulty_plugin kernel folder)
  file(GLOB check CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/graph/${kernel}/*.cpp)
  list(FILTER check EXCLUDE REGEX "/openmp[.]cpp$")
  ksweep_add_plugin(faulty_${kernel} SOURCES ${check} LIBRARIES ksweep::graph
                    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${folder} ${ARGN})
  target_include_directories(faulty_${kernel}_plugin PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
  target_compile_options(faulty_${kernel}_plugin PRIVATE -O0)
  ksweep_compile_in_batches(faulty_${kernel}_plugin)
endfunction()

# The current folder's faulty_variants.cpp, for several such plugins.
function(ksweep_add_faulty_variants name)
  add_library(${name} OBJECT faulty_variants.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/plugins/graph)
  target_link_libraries(${name} PRIVATE ksweep::graph)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

add_subdirectory(input)
add_subdirectory(support)
add_subdirectory(paths)
add_subdirectory(saving)
add_subdirectory(mining)
add_subdirectory(elementwise)
add_subdirectory(whole)
add_subdirectory(patterns)

# A plugin may include any of the installed headers together.
if(KSWEEP_HAVE_CUDA)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/graph/*.hpp
       ${PROJECT_SOURCE_DIR}/plugins/graph/*.cuh)
  list(FILTER headers INCLUDE REGEX "/include/ksweep/graph/")
  list(TRANSFORM headers REPLACE "^.*/include/(ksweep/graph/.*)$" "#include <\\1>\n")
  string(CONCAT includes ${headers})
  file(GENERATE OUTPUT all_headers.cu CONTENT "${includes}")
  add_library(all_graph_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cu)
  target_link_libraries(all_graph_headers PRIVATE ksweep::graph ksweep::sdk)
endif()
