# Finds the CUDA toolkit and chooses the GPU architecture. Sets KSWEEP_HAVE_CUDA.
# This runs in the scope of CMake's own scripts and of a user's project, so its other variables are
# prefixed or inside functions.

set(KSWEEP_CUDA AUTO CACHE STRING "Build the GPU code: AUTO (if nvcc is found), ON or OFF")
set(KSWEEP_CUDA_ARCH "" CACHE STRING "GPU architectures, as in 90 or sm_75;sm_90 (empty: detect)")
set(KSWEEP_HAVE_CUDA OFF)

if(NOT KSWEEP_CUDA)
  message(STATUS "ksweep: building for the CPU only (KSWEEP_CUDA is OFF)")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  # It is cached only once it has been accepted, so that another toolkit on the PATH is a remedy.
  find_program(ksweep_nvcc nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
               PATH_SUFFIXES bin NO_CACHE)
  if(NOT ksweep_nvcc)
    if(NOT KSWEEP_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "KSWEEP_CUDA is ON but nvcc was not found. Put it on the PATH, or "
                          "configure with -DKSWEEP_CUDA=OFF.")
    endif()
    message(STATUS "ksweep: no CUDA toolkit (nvcc) found; building for the CPU only")
    return()
  endif()
elseif(CMAKE_CUDA_COMPILER)
  set(ksweep_nvcc ${CMAKE_CUDA_COMPILER})
else()
  get_filename_component(ksweep_nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ksweep_nvcc_flags)
endif()

# Sets `result` to the parts of nvcc's answer that match the pattern.
function(ksweep_ask_nvcc result option pattern)
  execute_process(COMMAND ${ksweep_nvcc} ${option} OUTPUT_VARIABLE output ERROR_QUIET)
  string(REGEX MATCHALL "${pattern}" matches "${output}")
  set(${result} "${matches}" PARENT_SCOPE)
endfunction()

ksweep_ask_nvcc(ksweep_cuda_release --version "release [0-9]+\\.[0-9]+")
string(REPLACE "release " "" ksweep_cuda_release "${ksweep_cuda_release}")
if(ksweep_cuda_release AND ksweep_cuda_release VERSION_LESS 12.0)
  string(CONCAT ksweep_complaint "CUDA ${ksweep_cuda_release} (${ksweep_nvcc}) has no C++20; for "
                                 "GPU code put the nvcc of CUDA 12.0 or newer first on the PATH")
  if(NOT KSWEEP_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "${ksweep_complaint}")
  endif()
  message(WARNING "ksweep: ${ksweep_complaint}. Building for the CPU only.")
  return()
endif()

# Sets `result` to the compute capabilities of this machine's GPUs, such as 90.
function(ksweep_detect_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE output RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
  set(found "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${output}")
    string(REPLACE "." "" found "${found}")
    list(REMOVE_DUPLICATES found)
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Ends configuring unless nvcc compiles for all of these. CMake would only call the compiler broken.
function(ksweep_require_architectures wanted reason)
  ksweep_ask_nvcc(known --list-gpu-code "[0-9]+")
  if(NOT known)
    return()
  endif()
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  list(JOIN known ", " shown)
  list(GET known 0 oldest)
  list(GET known -1 newest)
  foreach(name IN LISTS wanted)
    string(REGEX MATCH "^[0-9]+" number "${name}")
    if(NOT number OR number IN_LIST known)
      continue()
    endif()
    if(number GREATER newest)
      string(CONCAT remedy "Install a newer toolkit, or configure with -DKSWEEP_CUDA_ARCH=${newest}, "
                           "whose PTX newer GPUs compile as they load it.")
    elseif(number LESS oldest AND number GREATER_EQUAL 50)
      set(remedy "Install CUDA 12, the last to support it.")
    else()
      set(remedy "Name those to build for, as in -DKSWEEP_CUDA_ARCH=${oldest}.")
    endif()
    message(FATAL_ERROR
      "CUDA ${ksweep_cuda_release} (${ksweep_nvcc}) cannot compile for sm_${name} (${reason}); it "
      "knows ${shown}. ${remedy} Choose a toolkit with -DCMAKE_CUDA_COMPILER=/path/to/nvcc, leave a "
      "GPU out with -DKSWEEP_CUDA_ARCH, or build for the CPU only with -DKSWEEP_CUDA=OFF.")
  endforeach()
endfunction()

# The choice is never cached, so a build folder follows the GPU that it is next configured beside.
function(ksweep_choose_architectures result why)
  if(KSWEEP_CUDA_ARCH)
    string(REGEX REPLACE "sm_|\\." "" chosen "${KSWEEP_CUDA_ARCH}")
    string(REPLACE "," ";" chosen "${chosen}")
    set(reason "named by KSWEEP_CUDA_ARCH")
  elseif(CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    set(chosen ${CMAKE_CUDA_ARCHITECTURES})
    if(NOT chosen)
      set(chosen $ENV{CUDAARCHS})
    endif()
    set(reason "named by CMAKE_CUDA_ARCHITECTURES")
  else()
    ksweep_detect_architectures(chosen)
    set(reason "detected")
    if(NOT chosen)
      set(chosen 75)
      if(KSWEEP_FALLBACK_ARCH)
        set(chosen ${KSWEEP_FALLBACK_ARCH})  # a plugin follows the ksweep that it is for
      endif()
      string(CONCAT reason "no GPU found; newer GPUs will compile its PTX as they load it. "
                           "Name yours with -DKSWEEP_CUDA_ARCH=90")
    endif()
  endif()
  ksweep_require_architectures("${chosen}" "${reason}")
  set(${result} "${chosen}" PARENT_SCOPE)
  set(${why} "${reason}" PARENT_SCOPE)
endfunction()

ksweep_choose_architectures(CMAKE_CUDA_ARCHITECTURES ksweep_reason)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${ksweep_nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
endif()
enable_language(CUDA)
# CMake before 3.25.2 does not know nvcc's flag for C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit REQUIRED)
set(KSWEEP_HAVE_CUDA ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
list(JOIN CMAKE_CUDA_ARCHITECTURES ", sm_" ksweep_shown)
set(KSWEEP_CUDA_SUMMARY "CUDA ${CMAKE_CUDA_COMPILER_VERSION} for sm_${ksweep_shown}")
message(STATUS "ksweep: building with ${KSWEEP_CUDA_SUMMARY} (${ksweep_reason})")
