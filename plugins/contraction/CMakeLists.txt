ksweep_add_plugin(contraction
  SOURCES contraction.cpp engine.cpp fitting.cpp network.cpp openmp.cpp order.cpp plan.cpp
          reference.cpp slicing.cpp values.cpp
  CUDA_SOURCES cutensornet.cpp cutensornet_library.cpp total.cu
  LIBRARIES ksweep_support ${CMAKE_DL_LIBS})
# The products need fused multiply-adds.
set_source_files_properties(engine.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

if(KSWEEP_HAVE_CUBLAS)
  target_sources(contraction_plugin PRIVATE cublas.cpp move.cu schedule.cpp)
  target_link_libraries(contraction_plugin PRIVATE ksweep_cublas)
endif()
if(KSWEEP_HAVE_CUDA AND KSWEEP_CUTENSORNET_INCLUDE_DIR)
  target_include_directories(contraction_plugin SYSTEM PRIVATE ${KSWEEP_CUTENSORNET_INCLUDE_DIR})
  target_compile_definitions(contraction_plugin PRIVATE
                             CUTENSORNET_HEADERS="${KSWEEP_CUTENSORNET_INCLUDE_DIR}")
endif()
