add_subdirectory(input)
add_subdirectory(library)
