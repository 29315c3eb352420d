# A folder a plugin.
add_subdirectory(command)
add_subdirectory(contraction)
add_subdirectory(graph)
add_subdirectory(outer_product)
add_subdirectory(pi)
add_subdirectory(source)
add_subdirectory(vector_add)
