# Third-party libraries. Nothing is downloaded unless KSWEEP_DOWNLOAD_MISSING is on.

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(SQLite3 3.37 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(fmt 8 REQUIRED)
# fmt 12 took fmt::format out of core.h, which is far quicker to compile in the versions before.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json 3.10 REQUIRED)

find_path(KSWEEP_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(KSWEEP_XXHASH_LIBRARY xxhash REQUIRED)
add_library(xxHash::xxhash UNKNOWN IMPORTED)
set_target_properties(xxHash::xxhash PROPERTIES
  IMPORTED_LOCATION ${KSWEEP_XXHASH_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${KSWEEP_XXHASH_INCLUDE_DIR})

find_package(tomlplusplus 3 QUIET)
if(NOT tomlplusplus_FOUND)
  if(NOT KSWEEP_DOWNLOAD_MISSING)
    message(FATAL_ERROR "toml++ 3 was not found. Install it (libtomlplusplus-dev), or configure "
                        "with -DKSWEEP_DOWNLOAD_MISSING=ON.")
  endif()
  include(FetchContent)
  FetchContent_Declare(tomlplusplus GIT_REPOSITORY https://github.com/marzer/tomlplusplus.git
                       GIT_TAG v3.4.0 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(tomlplusplus)
endif()

include(NvidiaLibraries)
