set(stand_ins no_cuda.cpp no_cupti.cpp)
if(KSWEEP_HAVE_CUDA)
  set(gpu_sources cuda_device.cpp cuda_support.cpp gate.cu gpu_flush.cu gpu_group.cpp
                  gpu_limits.cu nvml.cpp probe.cu traced_timer.cpp transfer.cpp)
  set(gpu_libraries CUDA::cudart_static)
  set(cupti_home ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
  find_path(KSWEEP_CUPTI_INCLUDE_DIR cupti_activity.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_home}/include)
  find_library(KSWEEP_CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_home}/lib64)
  if(KSWEEP_CUPTI_INCLUDE_DIR)
    list(APPEND gpu_sources cupti.cpp)
    # The library is opened at run time; this is only one of the places to look.
    cmake_path(GET KSWEEP_CUPTI_LIBRARY PARENT_PATH cupti_folder)
    set_source_files_properties(cupti.cpp PROPERTIES
      COMPILE_DEFINITIONS KSWEEP_CUPTI_FOLDER="${cupti_folder}")
  else()
    list(APPEND gpu_sources no_cupti.cpp)
    message(STATUS "ksweep: CUPTI's headers were not found; building without the cupti timer")
  endif()
else()
  set(gpu_sources no_cuda.cpp)
endif()
ksweep_add_layer(device
  SOURCES cpu_device.cpp cpu_flush.cpp cpu_limits.cpp host.cpp pinning.cpp ${gpu_sources}
  USES ksweep_core
  LIBRARIES ksweep::abi OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS} ${gpu_libraries})
if(KSWEEP_HAVE_CUDA AND KSWEEP_CUPTI_INCLUDE_DIR)
  target_include_directories(ksweep_device SYSTEM PRIVATE ${KSWEEP_CUPTI_INCLUDE_DIR})
endif()
# A ceiling must be what the cores can do, whatever the kind of build.
set_source_files_properties(cpu_limits.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-sanitize=all")

# Only so that the linter learns their flags.
add_library(ksweep_stand_ins OBJECT EXCLUDE_FROM_ALL ${stand_ins})
target_link_libraries(ksweep_stand_ins PRIVATE ksweep_device)
