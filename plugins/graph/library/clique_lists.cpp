// Both searches branch only on a pivot and its non-neighbours: for maximal cliques after Tomita,
// Tanaka and Takahashi (2006), and for those of one size after Jain and Seshadhri (2020).
#include "ksweep/graph/clique_lists.hpp"

#include <algorithm>
#include <ksweep/sdk/failure.hpp>
#include <vector>

#include "ksweep/graph/reference.hpp"

namespace ksweep::graph {
namespace {

using List = std::vector<Vertex>;

class CliqueLister {
 public:
  CliqueLister(const Graph& graph, std::uint64_t count, const CliqueVisitor& visit)
      : graph_(graph), heavier_(heavier_neighbours(graph)), left_(count), visit_(visit) {}

  // Calls search(root, its heavier neighbours) with the root held.
  template <class Search>
  void from_each_root(Search search) {
    for (Vertex root = 0; root < graph_.vertex_count() && left_ > 0; ++root) {
      held_ = {root};
      search(root, List(heavier_.neighbours(root).begin(), heavier_.neighbours(root).end()));
    }
    if (left_ > 0) fail("the graph has ", left_, " cliques fewer than were counted");
  }

  // Every clique of the held vertices, any of the pivots, and a clique among the candidates.
  void extend_to(unsigned k, List candidates) {
    if (left_ == 0 || held_.size() + pivots_.size() + candidates.size() < k) return;
    if (candidates.empty() || held_.size() == k) return choose_pivots(k, 0);
    const Vertex pivot = best_connected(candidates, {});
    for (const Vertex v : List(candidates)) {
      if (are_adjacent(pivot, v)) continue;
      List& role = v == pivot ? pivots_ : held_;
      role.push_back(v);
      extend_to(k, neighbours_among(v, candidates));
      role.pop_back();
      std::erase(candidates, v);
    }
  }

  void extend_to_maximal(List candidates, List excluded) {
    if (left_ == 0) return;
    if (candidates.empty()) return excluded.empty() ? emit() : void();
    const Vertex pivot = best_connected(candidates, excluded);
    for (const Vertex v : List(candidates)) {
      if (are_adjacent(pivot, v)) continue;
      held_.push_back(v);
      extend_to_maximal(neighbours_among(v, candidates), neighbours_among(v, excluded));
      held_.pop_back();
      std::erase(candidates, v);
      excluded.push_back(v);
    }
  }

 private:
  bool are_adjacent(Vertex a, Vertex b) const {
    if (std::pair(graph_.degree(a), a) > std::pair(graph_.degree(b), b)) std::swap(a, b);
    return std::ranges::binary_search(heavier_.neighbours(a), b);
  }

  List neighbours_among(Vertex v, List set) const {
    std::erase_if(set, [&](Vertex other) { return !are_adjacent(v, other); });
    return set;
  }

  // The vertex of either list with the most neighbours among the candidates.
  Vertex best_connected(const List& candidates, const List& others) const {
    Vertex best = candidates.front();
    std::size_t most = 0;
    for (const List* list : {&others, &candidates}) {
      for (const Vertex v : *list) {
        const std::size_t count =
            std::ranges::count_if(candidates, [&](Vertex other) { return are_adjacent(v, other); });
        if (count + (list == &candidates ? 1 : 0) == candidates.size()) return v;
        if (count > most) best = v;
        most = std::max(most, count);
      }
    }
    return best;
  }

  void choose_pivots(unsigned k, std::size_t first) {
    if (held_.size() == k) return emit();
    for (std::size_t i = first; left_ > 0 && held_.size() + pivots_.size() - i >= k; ++i) {
      held_.push_back(pivots_[i]);
      choose_pivots(k, i + 1);
      held_.pop_back();
    }
  }

  void emit() {
    List clique = held_;
    std::ranges::sort(clique);
    visit_(clique);
    --left_;
  }

  const Graph& graph_;
  Graph heavier_;
  std::uint64_t left_;
  const CliqueVisitor& visit_;
  List held_, pivots_;
};

}  // namespace

void list_cliques(const Graph& graph, unsigned k, std::uint64_t count, const CliqueVisitor& visit) {
  CliqueLister lister(graph, count, visit);
  lister.from_each_root(
      [&](Vertex /*root*/, List heavier) { lister.extend_to(k, std::move(heavier)); });
}

void list_maximal_cliques(const Graph& graph, std::uint64_t count, const CliqueVisitor& visit) {
  CliqueLister lister(graph, count, visit);
  lister.from_each_root([&](Vertex root, List heavier) {
    List lighter;
    std::ranges::set_difference(graph.neighbours(root), heavier, std::back_inserter(lighter));
    lister.extend_to_maximal(std::move(heavier), std::move(lighter));
  });
}

}  // namespace ksweep::graph
