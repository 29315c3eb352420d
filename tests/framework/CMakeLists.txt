add_subdirectory(fixtures)
add_subdirectory(authoring)
add_subdirectory(cluster)
if(TARGET ksweep-worker-mpi)
  add_subdirectory(mpi)
endif()
add_subdirectory(storage)
if(KSWEEP_HAVE_CUDA AND KSWEEP_CUPTI_INCLUDE_DIR)
  add_subdirectory(cupti)
endif()

ksweep_add_tests(unit_tests
  SOURCES units/core_test.cpp units/identity_test.cpp units/plan_test.cpp units/runner_test.cpp
          units/store_test.cpp units/support_test.cpp units/verify_test.cpp
          units/expression_test.cpp units/region_test.cpp
  LIBRARIES ksweep_runner ksweep_report ksweep_verify)

ksweep_add_tests(program_tests
  SOURCES
    program/campaign_test.cpp
    program/database_test.cpp
    program/experiment_test.cpp
    program/faults_test.cpp
    program/gpu_test.cpp
    program/large_space_test.cpp
    program/measuring_test.cpp
    program/notes_test.cpp
    program/parallel_test.cpp
    program/plugins_test.cpp
    program/saving_test.cpp
    program/search_test.cpp
    program/terminal_test.cpp
    program/verdict_test.cpp
    program/whole_cost_test.cpp
  DEPENDS ksweep fixture_plugins pi_plugin vector_add_plugin spin_plugin outer_product_plugin
          triangles_plugin bfs_plugin command_plugin)
configure_file(${PROJECT_SOURCE_DIR}/tools/completion.bash ${PROJECT_BINARY_DIR}/tests COPYONLY)
foreach(fixture format_1.sql format_2.sql)
  configure_file(fixtures/${fixture} ${PROJECT_BINARY_DIR}/tests/${fixture} COPYONLY)
endforeach()
