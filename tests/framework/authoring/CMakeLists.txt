get_property(bundled_plugins GLOBAL PROPERTY KSWEEP_BUNDLED_PLUGINS)
ksweep_add_tests(authoring_tests
  SOURCES cmake_test.cpp install_test.cpp profile_test.cpp sanitize_test.cpp tools_test.cpp
  LIBRARIES ksweep_inspect
  DEPENDS ksweep ksweep-graph fixture_plugins ${bundled_plugins})
target_compile_definitions(authoring_tests PRIVATE
  "KSWEEP_CMAKE=\"${CMAKE_COMMAND}\"" "KSWEEP_SANITIZED=$<BOOL:${KSWEEP_SANITIZE}>")
target_compile_definitions(authoring_tests PRIVATE "KSWEEP_HAVE_CUDA=$<BOOL:${KSWEEP_HAVE_CUDA}>")

if(KSWEEP_HAVE_CUDA)
  add_library(nvtx_listener MODULE nvtx_listener.cpp)
  target_include_directories(nvtx_listener SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(nvtx_listener PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(authoring_tests nvtx_listener)
endif()
