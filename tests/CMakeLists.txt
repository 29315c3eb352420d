find_package(Catch2 REQUIRED)
include(Catch)

add_subdirectory(support)

# ksweep_add_tests(NAME SOURCES file... [LIBRARIES target...] [DEPENDS target...])
# Builds the Catch2 program build/tests/NAME and gives each of its cases to CTest.
function(ksweep_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ksweep_test_support ${arg_LIBRARIES})
  # Optimising Catch2's macros doubles the compile time and gains nothing.
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  ksweep_compile_in_batches(${name})
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  catch_discover_tests(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 300)
endfunction()

add_subdirectory(framework)
add_subdirectory(framework/pictures)
add_subdirectory(framework/history)
add_subdirectory(plugins)
add_subdirectory(manual)
