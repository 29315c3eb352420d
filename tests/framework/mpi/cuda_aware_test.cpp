// Which MPI libraries are handed GPU memory. This program answers in the library's place.
#include <mpi.h>

#include <cstdlib>
#include <string_view>

#include "support/catch.hpp"
#include "worker/mpi_transport.hpp"

namespace {

std::string_view library_version;
int cuda_support = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's.
extern "C" [[gnu::visibility("default")]] int MPIX_Query_cuda_support() { return cuda_support; }

extern "C" int MPI_Get_library_version(char* version, int* resultlen) {
  *resultlen = static_cast<int>(library_version.copy(version, library_version.size()));
  version[*resultlen] = '\0';
  return MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

namespace ksweep::test {
namespace {

TEST_CASE("Open MPI is believed about GPU memory only from version 5") {
  const auto is_trusted = [](std::string_view version, int answer, const char* chosen = "") {
    library_version = version;
    cuda_support = answer;
    setenv("KSWEEP_CUDA_AWARE_MPI", chosen, 1);
    return is_mpi_cuda_aware();
  };
  CHECK(!is_trusted("Open MPI v4.1.6, package: Debian OpenMPI", 1));
  CHECK(is_trusted("Open MPI v5.0.3, package: Open MPI", 1));
  CHECK(!is_trusted("Open MPI v5.0.3, package: Open MPI", 0));
  CHECK(is_trusted("MPICH Version: 4.2.0", 1));
  CHECK(is_trusted("Open MPI v4.1.6", 1, "1"));
  CHECK(!is_trusted("Open MPI v5.0.3", 1, "0"));
}

}  // namespace
}  // namespace ksweep::test
