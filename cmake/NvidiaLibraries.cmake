# The optional libraries of some GPU variants. Sets KSWEEP_HAVE_CUBLAS and
# KSWEEP_CUTENSORNET_INCLUDE_DIR.
if(NOT KSWEEP_HAVE_CUDA)
  return()
endif()

# CMake may find another toolkit's library where this one has no cuBLAS.
find_path(KSWEEP_CUBLAS_INCLUDE_DIR cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(TARGET CUDA::cublas AND KSWEEP_CUBLAS_INCLUDE_DIR)
  set(KSWEEP_HAVE_CUBLAS ON)
endif()

# The calls that ksweep makes came with cuTensorNet 2.9.
function(ksweep_drop_unusable_cutensornet)
  if(EXISTS ${KSWEEP_CUTENSORNET_INCLUDE_DIR}/cutensornet.h)
    file(STRINGS ${KSWEEP_CUTENSORNET_INCLUDE_DIR}/cutensornet.h is_recent
         REGEX cutensornetNetworkAppendTensor LIMIT_COUNT 1)
  endif()
  if(NOT is_recent)
    unset(KSWEEP_CUTENSORNET_INCLUDE_DIR CACHE)
  endif()
endfunction()

# Only its headers: the library is opened when a trial wants it, so nothing links or ships it.
function(ksweep_find_cutensornet)
  execute_process(COMMAND python3 -c "import sys; print(*filter(None, sys.path), sep=';', end='')"
                  OUTPUT_VARIABLE wheels ERROR_QUIET)
  list(TRANSFORM wheels APPEND /cuquantum)
  ksweep_drop_unusable_cutensornet()
  find_path(KSWEEP_CUTENSORNET_INCLUDE_DIR cutensornet.h
            HINTS ${CUQUANTUM_ROOT} ENV CUQUANTUM_ROOT ${wheels} ENV CONDA_PREFIX
            PATH_SUFFIXES include)
  ksweep_drop_unusable_cutensornet()
  if(KSWEEP_CUTENSORNET_INCLUDE_DIR)
    message(STATUS "ksweep: building for the cuTensorNet in ${KSWEEP_CUTENSORNET_INCLUDE_DIR}")
  else()
    message(STATUS "ksweep: no cuTensorNet 2.9 or newer found; for contraction's variant of that "
                   "name, set CUQUANTUM_ROOT or pip install cutensornet-cu${CUDAToolkit_VERSION_MAJOR}")
  endif()
endfunction()
ksweep_find_cutensornet()
