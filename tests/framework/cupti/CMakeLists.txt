# Under CUPTI's own name, so that the timer finds it already loaded.
add_library(scripted_cupti SHARED scripted_cupti.cpp)
target_include_directories(scripted_cupti SYSTEM PRIVATE
  ${KSWEEP_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(scripted_cupti PROPERTIES
  OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR} CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cupti)

ksweep_add_tests(cupti_tests SOURCES cupti_test.cpp LIBRARIES ksweep_device scripted_cupti)
# An RPATH, unlike a RUNPATH, comes before a real CUPTI on LD_LIBRARY_PATH.
target_link_options(cupti_tests PRIVATE LINKER:--disable-new-dtags)
