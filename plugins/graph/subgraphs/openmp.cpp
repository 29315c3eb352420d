// Counts by a formula where the pattern has a good one, and otherwise by a search.
#include <optional>

#include "folding.hpp"
#include "formula.hpp"
#include "passes.hpp"
#include "probe.hpp"
#include "subgraphs.hpp"
#include "threads.hpp"

namespace ksweep::graph::subgraphs {
namespace {

// Fewer than on the GPU, since a small neighbourhood is cheap to build here.
bool is_slower_than_search(const Formula& formula) {
  const bool has_4_clique =
      formula.is_only(Motif::tailed_clique) || formula.is_only(Motif::hatted_clique);
  return formula.is_only(Motif::almost_clique) || (has_4_clique && formula.depth > 0);
}

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : scene_{run.shared<RankedGraph>(problem.graph).lists(), static_cast<unsigned>(run.threads()),
               simd_level()} {
    const Pattern& pattern = problem.sought.pattern;
    const bool is_induced = run.flag("induced");
    const Goal goal = problem.wanted == 0 ? Goal::count : Goal::list;
    if (goal == Goal::count && run.flag("formulas")) formula_ = find_formula(pattern, is_induced);
    if (formula_ && is_slower_than_search(*formula_)) formula_.reset();
    // Only the search can tell that a count is too large for 128 bits.
    if (formula_ && formula_->counts_large_maps() && most_maps(scene_, pattern.size) > 0x1p110)
      formula_.reset();
    run.note("method", formula_ ? "formula" : "search");
    if (formula_) return;
    const Hubs& hubs = run.shared<Hubs>(scene_);
    const double runs = static_cast<double>(run.reuse()) / run.threads();
    search_.emplace(
        cheapest_plan(likely_plans(pattern, is_induced, goal), hubs.beside(scene_), runs), scene_,
        hubs);
  }

  void operator()(Problem& problem, Run& /*run*/) {
    if (problem.wanted != 0) {
      problem.count.host[0] = search_->find(problem.matches.host);
    } else {
      const Tally count = formula_ ? static_cast<Tally>(formula_->count(scene_)) : search_->count();
      problem.count.host[0] = std::min<Tally>(count, too_many);
    }
  }

 private:
  Scene scene_;
  std::optional<Formula> formula_;
  std::optional<ThreadedSearch> search_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "sums over triangles and wedges, or a planned search",
                                .reads_input = true});
  kernel.param("formulas", true,
               {.help = "count by a formula where the pattern has one; otherwise always search",
                .scope = Scope::speed});
}

}  // namespace ksweep::graph::subgraphs
