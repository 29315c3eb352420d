add_subdirectory(input)
add_subdirectory(library)
add_subdirectory(kcore)
add_subdirectory(triangles)
