add_subdirectory(command)
add_subdirectory(graph)
add_subdirectory(source)
add_subdirectory(spin)
