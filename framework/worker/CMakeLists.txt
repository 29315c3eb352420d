ksweep_add_layer(worker
  SOURCES answer_files.cpp call_context.cpp ceiling.cpp check_test.cpp checker.cpp describe.cpp
          device_waiter.cpp energy.cpp saving.cpp
          expectation.cpp fresh_check.cpp fresh_input.cpp host_calls.cpp lifetime.cpp plugin_file.cpp
          preparation.cpp prepared_variant.cpp problem.cpp rank_group.cpp rank_replies.cpp server.cpp trial.cpp
          verdict.cpp
  USES ksweep_verify
  LIBRARIES Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(ksweep_worker PRIVATE BOOST_DLL_USE_STD_FS)

add_executable(ksweep-worker main.cpp)
target_link_libraries(ksweep-worker PRIVATE ksweep_worker)

# It needs nothing of Python's, so one build serves every interpreter.
add_library(ksweep-worker-python MODULE python_main.cpp)
target_link_libraries(ksweep-worker-python PRIVATE ksweep_worker)
set_target_properties(ksweep-worker-python PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ksweep)
add_dependencies(ksweep-worker ksweep-worker-python)
install(TARGETS ksweep-worker-python LIBRARY DESTINATION lib/ksweep)

set(KSWEEP_MPI AUTO CACHE STRING "Build the worker for ranks: AUTO (if MPI is found), ON or OFF")
set(MPI_CXX_SKIP_MPICXX ON)
if(KSWEEP_MPI STREQUAL "AUTO")
  find_package(MPI 3 QUIET COMPONENTS CXX)
elseif(KSWEEP_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  add_executable(ksweep-worker-mpi mpi_main.cpp mpi_transport.cpp)
  target_link_libraries(ksweep-worker-mpi PRIVATE ksweep_worker MPI::MPI_CXX ${CMAKE_DL_LIBS})
  add_dependencies(ksweep-worker ksweep-worker-mpi)
  install(TARGETS ksweep-worker-mpi RUNTIME DESTINATION bin)
else()
  # One that an earlier build left would be started.
  file(REMOVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ksweep-worker-mpi)
  message(STATUS "ksweep: building without MPI, so a trial has one rank")
endif()
