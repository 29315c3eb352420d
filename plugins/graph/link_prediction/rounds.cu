// Link prediction on the GPU: a search fills a pool (pool.cuh) in rounds, under a rising threshold.
#include <algorithm>
#include <ksweep/graph/device_steps.cuh>
#include <optional>

#include "degree_search.cuh"
#include "link_prediction.hpp"
#include "wedge_search.cuh"

namespace ksweep::graph::link_prediction {
namespace {

// Numbers the pairs a < b in the order that breaks ties.
struct PairNumbers {
  std::uint64_t vertex_count;

  KSWEEP_HOST_DEVICE std::uint64_t of(std::uint64_t a, std::uint64_t b) const {
    return a * (2 * vertex_count - a - 1) / 2 + (b - a - 1);
  }
  __device__ Link link(std::uint64_t number) const {
    Vertex a = 0;
    for (Vertex last = vertex_count - 2; a < last;) {
      const Vertex middle = last - (last - a) / 2;
      if (of(middle, middle + 1) <= number) {
        a = middle;
      } else {
        last = middle - 1;
      }
    }
    return {0, a, static_cast<Vertex>(a + 1 + (number - of(a, a + 1)))};
  }
};

// `links` begins with all `scored` pairs that score above 0. The first others follow.
void fill_with_zeros(Run& run, const Csr& graph, Link* links, std::size_t scored, std::size_t top) {
  const PairNumbers pairs{graph.vertex_count};
  const std::uint64_t all = pairs.vertex_count * (pairs.vertex_count - 1) / 2;
  const std::uint64_t count = std::min<std::uint64_t>(top + graph.arc_count / 2, all);
  const auto places =
      tabulate<std::uint64_t>(run, count + 1, [] __device__(std::size_t) { return 1; });
  std::uint64_t* place = places.data();
  visit_arcs(run, graph, [=] __device__(Vertex a, EdgeIndex arc) {
    const Vertex b = graph.targets[arc];
    if (a < b && pairs.of(a, b) < count) place[pairs.of(a, b)] = 0;
  });
  visit_indices(run, scored, [=] __device__(std::size_t i) {
    const std::uint64_t number = pairs.of(links[i].a, links[i].b);
    if (number < count) place[number] = 0;
  });
  exclusive_sum(run, places);
  visit_indices(run, count, [=] __device__(std::size_t number) {
    if (place[number] != place[number + 1] && scored + place[number] < top)
      links[scored + place[number]] = pairs.link(number);
  });
}

class Rounds {
 public:
  Rounds(Problem& problem, Run& run)
      : graph_(upload_graph(run, problem.known)),
        pool_(run.shared<DevicePool>(run, problem.links.size(), graph_.vertex_count)) {
    if (problem.links.size() == 0) return;
    Scorer scorer = problem.scorer(run);
    if (grows_with_degrees(scorer.measure)) {
      by_degree_.emplace(run, graph_, scorer);
      return;
    }
    const std::size_t degrees = problem.resource.by_degree.size();
    // A common neighbour has a degree of at least 2, and weighs less with more.
    const std::uint64_t largest_weight = degrees > 2 ? scorer.weight(2) : 0;
    if (scorer.weight.by_degree != nullptr)
      scorer.weight.by_degree = run.find_input(std::span(scorer.weight.by_degree, degrees));
    by_wedges_.emplace(run, graph_, scorer, largest_degree(run, graph_), largest_weight);
  }

  void operator()(Problem& problem, Run& run) {
    const std::size_t top = problem.links.size();
    if (top == 0) return;
    Link* links = run.data(problem.links);
    pool_.start(run, links);
    if (by_degree_) (*by_degree_)(run, pool_);
    if (by_wedges_) (*by_wedges_)(run, pool_);
    pool_.write_sorted(run);
    if (pool_.count() < top) fill_with_zeros(run, graph_, links, pool_.count(), top);
  }

 private:
  Csr graph_;
  DevicePool& pool_;
  std::optional<DegreeSearch> by_degree_;
  std::optional<WedgeSearch> by_wedges_;
};

}  // namespace

// Not async, since it waits for the threshold after each round.
void add_rounds(Kernel<Problem>& kernel) {
  kernel.gpu<Rounds>("rounds", {.help = "follows wedges, or falling degrees, in growing rounds",
                                .preferred = true,
                                .block = {32, 4},
                                .reads_input = true});
}

}  // namespace ksweep::graph::link_prediction
