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
    if (should_pivot(run)) {
      const Csr earlier = earlier_neighbours(run, problem.graph);
      search_.emplace(run, SplitLists{earlier});
      binomials_ = run.upload(binomials(earlier.arc_count, k_));
      return;
    }
    const Roots roots(run, problem.graph, k_);
    light_.emplace(run, roots);
    if (roots.lists.longest > roots.most_light_columns) heavy_.emplace(run, roots);
  }

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.answer);
    Answer* answer = run.data(problem.answer);
    if (search_) {
      (*search_)(run, Goal{k_, binomials_.data(), answer});
    } else {
      if (heavy_) (*heavy_)(run, answer);
      (*light_)(run, answer);
    }
  }

 private:
  unsigned k_;
  std::optional<LightListing> light_;
  std::optional<HeavyListing> heavy_;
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
