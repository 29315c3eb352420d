// The check never forms a star. A clique and one member of its star are a clique of k + 1 vertices,
// so it lists those, and lets each of their vertices be the member in turn.
#include <ksweep/graph/adjacency_table.hpp>
#include <ksweep/graph/reference.hpp>
#include <numeric>
#include <vector>

#include "clique_stars.hpp"

namespace ksweep::graph::clique_stars {
namespace {

class Lister {
 public:
  Lister(const Graph& heavier, unsigned k)
      : heavier_(heavier), k_(k), table_(heavier), sets_(k + 1) {}

  Totals totals;

  void list_from(Vertex root) {
    table_.tabulate(root);
    column_tags_.clear();
    for (const Vertex v : heavier_.neighbours(root)) column_tags_.push_back(tag_of(v));
    sets_[1].resize(table_.columns());
    std::iota(sets_[1].begin(), sets_[1].end(), 0);
    held_tags_[0] = tag_of(root);
    extend(1, held_tags_[0]);
  }

 private:
  void extend(unsigned held, std::uint64_t tag_sum) {
    const std::vector<Vertex>& set = sets_[held];
    if (held == k_) return add_larger_cliques(set, tag_sum);
    for (std::size_t i = k_ - held - 1; i < set.size(); ++i) {
      table_.keep_neighbours(set[i], {set.data(), i}, sets_[held + 1]);
      held_tags_[held] = column_tags_[set[i]];
      extend(held + 1, tag_sum + held_tags_[held]);
    }
  }

  void add_larger_cliques(const std::vector<Vertex>& lasts, std::uint64_t tag_sum) {
    std::uint64_t digest = 0;
    for (const Vertex last : lasts) {
      held_tags_[k_] = column_tags_[last];
      const std::uint64_t all = tag_sum + held_tags_[k_];
      for (unsigned i = 0; i <= k_; ++i) digest += mix(all - held_tags_[i]) * held_tags_[i];
    }
    totals += {1, (k_ + 1) * lasts.size(), digest};
  }

  const Graph& heavier_;
  unsigned k_;
  AdjacencyTable table_;
  std::vector<std::vector<Vertex>> sets_;  // by how many vertices are held
  std::vector<std::uint64_t> column_tags_;
  std::uint64_t held_tags_[largest_k + 1] = {};
};

}  // namespace

Totals reference_totals(const Graph& graph, unsigned k) {
  const Graph heavier = heavier_neighbours(graph);
  Totals totals;
#pragma omp parallel
  {
    Lister lister(heavier, k);
#pragma omp for schedule(dynamic, 16) nowait
    for (Vertex root = 0; root < graph.vertex_count(); ++root) lister.list_from(root);
#pragma omp critical
    totals += lister.totals;
  }
  return totals;
}

}  // namespace ksweep::graph::clique_stars
