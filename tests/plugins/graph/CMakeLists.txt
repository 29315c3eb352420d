add_subdirectory(input)
add_subdirectory(support)
add_subdirectory(mining)
add_subdirectory(elementwise)
