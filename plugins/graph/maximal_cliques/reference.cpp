// The check: the textbook search of Tomita, Tanaka and Takahashi (2006), recursive and on plain
// lists. It shares no code with the variants, and visits every clique to its end.
#include "ksweep/graph/reference.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "ksweep/graph/adjacency_table.hpp"
#include "maximal_cliques.hpp"

namespace ksweep::graph::maximal_cliques {
namespace {

using List = std::vector<Vertex>;

class Tomita {
 public:
  Answer found{};

  Tomita(const Graph& graph, const Graph& heavier) : graph_(graph), table_(heavier) {}

  void search_from(Vertex root) {
    table_.tabulate(root, graph_.neighbours(root));
    Level& top = level(1);
    top.candidates.clear();
    top.excluded.clear();
    for (Vertex v = 0; v < graph_.degree(root); ++v) {
      (v < table_.columns() ? top.candidates : top.excluded).push_back(v);
    }
    expand(1);
  }

 private:
  struct Level {
    List candidates, excluded;
  };

  // Kept between calls, so that the search allocates next to nothing.
  Level& level(size_t size) {
    if (levels_.size() <= size) levels_.resize(size + 1);
    return levels_[size];
  }

  Vertex choose_pivot(const Level& here) const {
    Vertex pivot = here.candidates.front();
    size_t most = 0;
    for (const List* list : {&here.excluded, &here.candidates}) {
      for (const Vertex v : *list) {
        const size_t neighbours = table_.count_neighbours(v, here.candidates);
        if (neighbours > most) pivot = v;
        most = std::max(most, neighbours);
      }
    }
    return pivot;
  }

  void expand(size_t size) {
    Level& here = level(size);
    if (here.candidates.empty()) {
      found.count += here.excluded.empty();
      found.largest = std::max<std::uint64_t>(found.largest, size);
      return;
    }
    const Vertex pivot = choose_pivot(here);
    Level& next = level(size + 1);
    for (size_t i = here.candidates.size(); i-- > 0;) {
      const Vertex v = here.candidates[i];
      if (table_.are_adjacent(pivot, v)) continue;
      table_.keep_neighbours(v, here.candidates, next.candidates);
      table_.keep_neighbours(v, here.excluded, next.excluded);
      expand(size + 1);
      here.candidates.erase(here.candidates.begin() + i);
      here.excluded.push_back(v);
    }
  }

  const Graph& graph_;
  AdjacencyTable table_;
  std::deque<Level> levels_;
};

std::vector<std::uint64_t> count_and_largest(const Graph& graph) {
  const Graph heavier = heavier_neighbours(graph);
  std::uint64_t count = 0;
  std::uint64_t largest = 0;
#pragma omp parallel reduction(+ : count) reduction(max : largest)
  {
    Tomita search(graph, heavier);
#pragma omp for schedule(dynamic) nowait
    for (Vertex root = 0; root < graph.vertex_count(); ++root) search.search_from(root);
    count += search.found.count;
    largest = search.found.largest;
  }
  return {count, largest};
}

}  // namespace

void Problem::check(Check& check) const {
  const auto [count, largest] = answer.host[0];
  check_counts(check, graph, "maximal-cliques", {{"count", count}, {"largest", largest}},
               [&] { return count_and_largest(graph); });
}

}  // namespace ksweep::graph::maximal_cliques
