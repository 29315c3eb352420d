# Most of a file's time goes to headers and templates that its neighbours need too, so a target's
# C++ files are compiled together.
function(ksweep_compile_in_batches target)
  # At the folder's end, when the target has all its sources.
  if(KSWEEP_UNITY)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL ksweep_make_batches ${target})")
  endif()
endfunction()

function(ksweep_make_batches target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  set(batched)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    if(source MATCHES "\\.cpp$")
      list(APPEND batched ${source})
    else()
      set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                                  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  list(LENGTH batched count)
  if(count LESS 2)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)

  # Only so that the linter and editors learn each file's flags.
  add_library(${target}_files OBJECT EXCLUDE_FROM_ALL ${batched})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET ${target}_files PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
endfunction()
