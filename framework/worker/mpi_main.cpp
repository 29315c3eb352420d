// The worker as one rank of several. It is a program of its own, so that ksweep runs without MPI.
#include <fmt/core.h>

#include <cstdio>
#include <string>

#include "core/errors.hpp"
#include "core/rendezvous.hpp"
#include "device/host.hpp"
#include "worker/lifetime.hpp"
#include "worker/mpi_transport.hpp"

namespace {

// Without ending MPI, so that the launcher stops the other ranks.
[[noreturn]] void give_up(const std::string& reason) {
  fmt::print(stderr, "ksweep-worker-mpi: {}\n", reason);
  std::fflush(nullptr);
  std::_Exit(ksweep::exit_usage);
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) give_up("it is started by ksweep; run `ksweep --help`");
  const std::string meeting_place = words[1];
  const std::string wanted_ranks = words[2];
  std::unique_ptr<ksweep::Transport> transport = ksweep::start_mpi();
  const ksweep::RankLayout layout = transport->layout();
  if (std::to_string(layout.count) != wanted_ranks) {
    give_up(fmt::format(
        "MPI counts {} of the {} ranks; the launcher must belong to the MPI that ksweep was built "
        "with, and srun may need --mpi=pmix in KSWEEP_LAUNCHER",
        layout.count, wanted_ranks));
  }
  const int socket = layout.rank == 0 ? ksweep::Rendezvous::join(meeting_place) : -1;
  if (layout.rank == 0 && socket < 0) {
    give_up(fmt::format("rank 0 is on {} and cannot reach ksweep; it must be on ksweep's node",
                        ksweep::host_name()));
  }
  ksweep::work_and_exit(socket, std::move(transport));
}
