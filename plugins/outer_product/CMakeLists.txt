# CMake may find another toolkit's library where this one has no cuBLAS.
if(TARGET CUDA::cublas)
  find_path(KSWEEP_CUBLAS_INCLUDE_DIR cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(TARGET CUDA::cublas AND KSWEEP_CUBLAS_INCLUDE_DIR)
  # A plugin links a vendor's library like this. Usually that is all; but cuBLAS takes 0.2 s to
  # load, and every command loads every plugin. So this part is a module, opened when it is wanted.
  ksweep_add_plugin(outer_product_cublas SOURCES cublas_module.cpp LIBRARIES CUDA::cublas)
  set_target_properties(outer_product_cublas_plugin PROPERTIES SUFFIX .module)
  set(cublas_variant cublas.cpp)
endif()

ksweep_add_plugin(outer_product
  SOURCES outer_product.cpp problem.cpp
  CUDA_SOURCES tiles.cu ${cublas_variant}
  LIBRARIES ${CMAKE_DL_LIBS})
if(cublas_variant)
  target_compile_definitions(outer_product_plugin PRIVATE HAVE_CUBLAS)
  add_dependencies(outer_product_plugin outer_product_cublas_plugin)
endif()
