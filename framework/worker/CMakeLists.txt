ksweep_add_layer(worker
  SOURCES call_context.cpp describe.cpp expectation.cpp host_calls.cpp plugin_file.cpp problem.cpp
          server.cpp trial.cpp
  USES ksweep_device ksweep::abi
  LIBRARIES Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(ksweep_worker PRIVATE BOOST_DLL_USE_STD_FS)

add_executable(ksweep-worker main.cpp)
target_link_libraries(ksweep-worker PRIVATE ksweep_worker Threads::Threads)
