#include "worker/mpi_transport.hpp"

#include <dlfcn.h>
#include <ksweep/abi.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <numeric>
#include <string_view>

#include "core/stopwatch.hpp"
#include "support/environment.hpp"

namespace ksweep {
namespace {

// Before version 5, Open MPI's answer says only how it was compiled, and the transport or the
// collective that it then picks may crash on GPU memory.
bool knows_its_cuda_support() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  constexpr std::string_view open_mpi = "Open MPI v";
  return !std::string_view(version.data()).starts_with(open_mpi) ||
         std::strtol(version.data() + open_mpi.size(), nullptr, 10) >= 5;
}

// MPI's own waiting may spin, which starves ranks that share a core and disturbs what is timed.
void await(MPI_Request& request, Transport::Waiting how) {
  constexpr double spinning_ms = 0.02;
  constexpr double keen_ms = 1;
  const Stopwatch waiting;
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
    const double ms = waiting.ms();
    if (how == Transport::Waiting::restfully && ms > keen_ms) {
      usleep(ms < 100 ? 100 : 2000);
    } else if (ms > spinning_ms) {
      sched_yield();
    }
  }
}

class MpiTransport : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    // Its own communicators, so that a plugin may use MPI too.
    MPI_Comm_dup(MPI_COMM_WORLD, &all_);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    const auto ask = [](int (*question)(MPI_Comm, int*), MPI_Comm ranks) {
      int answer = 0;
      question(ranks, &answer);
      return static_cast<unsigned>(answer);
    };
    layout_ = {ask(MPI_Comm_rank, all_), ask(MPI_Comm_size, all_), ask(MPI_Comm_rank, node),
               ask(MPI_Comm_size, node)};
    MPI_Comm_free(&node);
    takes_gpu_memory_ = is_mpi_cuda_aware();
  }
  ~MpiTransport() override { MPI_Finalize(); }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  RankLayout layout() const override { return layout_; }
  bool takes_gpu_memory() const override { return takes_gpu_memory_; }

  void broadcast(void* bytes, std::size_t count, unsigned root) override {
    MPI_Bcast(bytes, static_cast<int>(count), MPI_BYTE, static_cast<int>(root), all_);
  }

  void find_largest(std::span<std::int64_t> values, Waiting waiting) override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                   MPI_MAX, all_, &request);
    await(request, waiting);
  }

  void all_reduce(void* values, std::size_t count, std::uint32_t type, std::uint32_t op) override {
    MPI_Op operation = op == KSWEEP_MIN ? MPI_MIN : op == KSWEEP_MAX ? MPI_MAX : MPI_SUM;
    MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count),
                  type == KSWEEP_REAL ? MPI_DOUBLE : MPI_INT64_T, operation, all_);
  }

  std::vector<std::string> gather(const std::string& text) override {
    const int length = static_cast<int>(text.size());
    std::vector<int> lengths(layout_.rank == 0 ? layout_.count : 0);
    MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, all_);
    std::vector<int> starts(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string joined(std::reduce(lengths.begin(), lengths.end()), '\0');
    MPI_Gatherv(text.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(),
                MPI_BYTE, 0, all_);
    std::vector<std::string> texts(lengths.size());
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = joined.substr(starts[i], lengths[i]);
    return texts;
  }

 private:
  MPI_Comm all_ = MPI_COMM_NULL;
  RankLayout layout_;
  bool takes_gpu_memory_ = false;
};

}  // namespace

// Asked at run time, since the library that is loaded may not be the one that was built against.
bool is_mpi_cuda_aware() {
  if (const std::string chosen = setting("KSWEEP_CUDA_AWARE_MPI"); !chosen.empty()) {
    return chosen == "1";
  }
  void* query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  return query != nullptr && knows_its_cuda_support() && reinterpret_cast<int (*)()>(query)() == 1;
}

std::unique_ptr<Transport> start_mpi() { return std::make_unique<MpiTransport>(); }

}  // namespace ksweep
