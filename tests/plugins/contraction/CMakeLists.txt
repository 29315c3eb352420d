set(engine engine.cpp network.cpp order.cpp plan.cpp reference.cpp schedule.cpp slicing.cpp
           values.cpp)
list(TRANSFORM engine PREPEND ${PROJECT_SOURCE_DIR}/plugins/contraction/)
ksweep_add_tests(contraction_tests
  SOURCES contraction_test.cpp engine_test.cpp gpu_test.cpp ${engine}
  LIBRARIES ksweep::sdk
  DEPENDS ksweep contraction_plugin)
target_include_directories(contraction_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
set_source_files_properties(${PROJECT_SOURCE_DIR}/plugins/contraction/engine.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
