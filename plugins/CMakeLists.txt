# A folder a plugin.
add_subdirectory(command)
add_subdirectory(contraction)
add_subdirectory(graph)
add_subdirectory(outer_product)
add_subdirectory(pi)
add_subdirectory(source)
add_subdirectory(vector_add)

get_property(plugins GLOBAL PROPERTY KSWEEP_BUNDLED_PLUGINS)
foreach(plugin IN LISTS plugins)
  ksweep_compile_in_batches(${plugin})
endforeach()
