// k-cliques on the GPU, in each neighbourhood's bit matrix. Small cliques are listed (listing.cu).
// Large ones are far too many for that, and are counted by pivoting (goal.hpp).
#include <optional>

#include "goal.hpp"
#include "ksweep/graph/pivot/on_gpu.cuh"
#include "listing.cuh"

namespace ksweep::graph::cliques {
namespace {

class Bitset {
 public:
  Bitset(Problem& problem, Run& run) : k_(clique_size(run)) {
    const Csr earlier = earlier_neighbours(run, problem.graph);
    if (should_pivot(run)) {
      search_.emplace(run, SplitLists{earlier});
      binomials_ = run.upload(binomials(earlier.arc_count, k_));
    } else {
      listing_.emplace(run, earlier, k_);
    }
  }

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.answer);
    Answer* answer = run.data(problem.answer);
    if (search_) {
      (*search_)(run, Goal{k_, binomials_.data(), answer});
    } else {
      (*listing_)(run, answer);
    }
  }

 private:
  unsigned k_;
  std::optional<Listing> listing_;
  std::optional<pivot::GpuSearch<Goal>> search_;
  DeviceArray<std::uint64_t> binomials_;
};

}  // namespace

// Not async, since pivoting waits for the GPU after each round.
void add_bitset(Kernel<Problem>& kernel) {
  kernel.gpu<Bitset>("bitset", {.help = "lists or pivots in each neighbourhood's bit matrix",
                                .preferred = true,
                                .block = {8, 32}});
}

}  // namespace ksweep::graph::cliques
