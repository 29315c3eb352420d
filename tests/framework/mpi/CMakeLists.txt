set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED QUIET COMPONENTS CXX)
ksweep_add_tests(mpi_tests
  SOURCES cuda_aware_test.cpp ${PROJECT_SOURCE_DIR}/framework/worker/mpi_transport.cpp
  LIBRARIES ksweep_worker MPI::MPI_CXX ${CMAKE_DL_LIBS})
# So that its own functions are found before the library's.
set_target_properties(mpi_tests PROPERTIES ENABLE_EXPORTS ON)
