// Counts on the GPU by a formula where the pattern has a good one, and otherwise by a search.
#include <ksweep/graph/degree_order.cuh>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/orient.hpp>
#include <optional>

#include "formula.hpp"
#include "gpu_passes.hpp"
#include "gpu_search.cuh"
#include "subgraphs.hpp"

namespace ksweep::graph::subgraphs {
namespace {

DeviceCsr join_halves(Run& run, const SplitLists& split) {
  const Csr earlier = split.earlier;
  const Csr later = split.later;
  Offsets offsets{tabulate<EdgeIndex>(
                      run, earlier.vertex_count + std::size_t{1},
                      [=] __device__(Vertex v) { return earlier.offsets[v] + later.offsets[v]; }),
                  earlier.arc_count + later.arc_count};
  auto targets = tabulate_pieces<Vertex>(run, offsets, [=] __device__(Vertex v, Vertex i) {
    const VertexList first = earlier.neighbours(v);
    return i < first.size ? first[i] : later.neighbours(v)[i - first.size];
  });
  return {std::move(offsets.starts), std::move(targets)};
}

struct WholeLists : DeviceCsr {
  WholeLists(Run& run, const SplitLists& split) : DeviceCsr(join_halves(run, split)) {}
};

bool reads_only_earlier(const Formula& formula) {
  return formula.depth == 0 && formula.folded.empty() &&
         !(formula.fringe && formula.fringe->reads_degrees()) &&
         std::ranges::all_of(formula.terms, [](const Formula::Term& term) {
           const Motif motif = term.motif;
           return motif == Motif::triangle || motif == Motif::diamond || motif == Motif::book ||
                  motif == Motif::clique4 || motif >= Motif::clique5;
         });
}

// For a count that is not induced.
bool is_slower_than_search(const Formula& formula, const Pattern& pattern) {
  // The search lists only triangles, where the formula takes many passes.
  if (pattern.size > 5 && !formula.fringe && pattern.covering_clique(3)) return true;
  // These build neighbourhoods, and so meet each clique once for each of its vertices.
  return formula.is_only(Motif::almost_clique) || formula.is_only(Motif::tailed_clique) ||
         formula.is_only(Motif::hatted_clique) ||
         (formula.is_only(Motif::wheel5) && formula.depth > 0);
}

__global__ void store_count(std::uint64_t count, std::uint64_t* output) { *output = count; }

// How much memory a pass needs is known only when it runs, so runs use the constructor's pool too.
class PoolLoan {
 public:
  PoolLoan(Run& run, cudaMemPool_t pool) { ksweep::detail::pool_in_use() = {pool, run.stream()}; }
  ~PoolLoan() { ksweep::detail::pool_in_use() = {}; }
  PoolLoan(const PoolLoan&) = delete;
  PoolLoan& operator=(const PoolLoan&) = delete;
};

class Planned {
 public:
  Planned(Problem& problem, Run& run) {
    const Pattern& pattern = problem.sought.pattern;
    const bool is_induced = run.flag("induced");
    const Goal goal = problem.wanted == 0 ? Goal::count : Goal::list;
    const Csr graph = upload_graph(run, problem.graph);
    if (goal == Goal::count && run.flag("formulas")) formula_ = find_formula(pattern, is_induced);
    if (formula_ && !is_induced && is_slower_than_search(*formula_, pattern)) formula_.reset();
    // Only the search can tell that a count is too large for 128 bits.
    if (formula_ && formula_->counts_large_maps() &&
        most_maps_on_gpu(run, graph, pattern.size, 0x1p80) > 0x1p110) {
      formula_.reset();
    }
    run.note("method", formula_ ? "formula" : "search");
    if (graph.arc_count == 0) {
      formula_.reset();
      return;
    }
    const OrientedOnGpu oriented = orient_on_gpu(run, problem.graph);
    originals_ = oriented.order.vertices;
    scene_.earlier = oriented.earlier;
    if (formula_ && reads_only_earlier(*formula_)) return;
    const Csr whole = run.shared<WholeLists>(run, split_neighbours(run, problem.graph)).view();
    scene_ = {whole, oriented.earlier, nullptr, graph.vertex_count, &run};
    if (formula_) return;
    search_.emplace(run, likely_plans(pattern, is_induced, goal), scene_);
  }

  void operator()(Problem& problem, Run& run) {
    const PoolLoan loan(run, pool_);
    if (problem.wanted != 0) {
      run.zero(problem.count);
      const Finds finds{originals_, run.data(problem.matches), run.data(problem.count),
                        problem.wanted};
      if (search_) search_->find(run, finds);
      return;
    }
    scene_.run = &run;
    Tally count = 0;
    if (formula_) count = static_cast<Tally>(formula_->count(scene_));
    if (search_) count = search_->count(run);
    const std::uint64_t stored = count < too_many ? static_cast<std::uint64_t>(count) : too_many;
    run.launch({.grid = 1, .block = 1}, store_count, stored, problem.count);
  }

 private:
  cudaMemPool_t pool_ = ksweep::detail::pool_in_use().pool;
  GpuScene scene_;
  std::optional<Formula> formula_;
  std::optional<GpuSearch> search_;
  const Vertex* originals_ = nullptr;
};

}  // namespace

void add_planned(Kernel<Problem>& kernel) {
  kernel.gpu<Planned>("planned", {.help = "sums over triangles and wedges, or a planned search",
                                  .block = {32, 16},
                                  .reads_input = true});
}

}  // namespace ksweep::graph::subgraphs
