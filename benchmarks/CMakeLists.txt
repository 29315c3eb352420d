# Built only on request: cmake --build build --target database_benchmark
add_executable(database_benchmark EXCLUDE_FROM_ALL database.cpp)
target_link_libraries(database_benchmark PRIVATE ksweep_plan ksweep_store)
set_target_properties(database_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
add_dependencies(database_benchmark ksweep pi_plugin)
