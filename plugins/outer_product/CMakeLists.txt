ksweep_add_plugin(outer_product SOURCES outer_product.cpp problem.cpp CUDA_SOURCES tiles.cu)

if(KSWEEP_HAVE_CUBLAS)
  # A plugin links a vendor's library like this. Usually that is all; but cuBLAS takes 0.2 s to
  # load, and every command loads every plugin. So this part is a module, opened when it is wanted.
  ksweep_add_plugin(cublas SOURCES cublas/module.cpp LIBRARIES CUDA::cublas)
  set_target_properties(cublas_plugin PROPERTIES SUFFIX .module)

  # What opens it, for this plugin and for contraction.
  add_library(ksweep_cublas STATIC cublas/handle.cpp)
  target_include_directories(ksweep_cublas INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(ksweep_cublas INTERFACE HAVE_CUBLAS)
  target_link_libraries(ksweep_cublas PRIVATE ksweep::sdk ${CMAKE_DL_LIBS})
  add_dependencies(ksweep_cublas cublas_plugin)

  target_sources(outer_product_plugin PRIVATE cublas.cpp)
  target_link_libraries(outer_product_plugin PRIVATE ksweep_cublas)
endif()
