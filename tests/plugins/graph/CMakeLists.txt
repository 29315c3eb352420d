add_subdirectory(input)
add_subdirectory(support)
add_subdirectory(paths)
add_subdirectory(saving)
add_subdirectory(mining)
add_subdirectory(elementwise)
add_subdirectory(whole)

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
