# A folder a plugin.
add_subdirectory(vector_add)
