cmake_minimum_required(VERSION 3.22)
project(ksweep VERSION 0.1.0 LANGUAGES C CXX)

option(KSWEEP_TESTS "Build the tests (needs Catch2)" ON)
option(KSWEEP_WERROR "Treat compiler warnings as errors" OFF)
option(KSWEEP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KSWEEP_DOWNLOAD_MISSING "Download toml++ if it is not installed" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(CudaSupport)
include(Dependencies)
include(KsweepPlugin)

set(KSWEEP_BUNDLED_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/bin/plugins)
# Libraries outside the system's folders, as in a conda environment, are found after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(tools/ksweep-graph)
add_subdirectory(benchmarks)
include(Packaging)
if(KSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
