// The check. It counts the cliques of every size up to k at once, from this: for any vertex v,
//
//   cliques(set) = cliques(set without v) + x * cliques(v's neighbours in the set),
//
// as polynomials in x. Taking out a vertex's non-neighbours leaves a set in which it can join any
// clique, and that set's polynomial is multiplied by 1 + x. The variants share none of this code.
#include "ksweep/graph/reference.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "cliques.hpp"
#include "ksweep/graph/adjacency_table.hpp"

namespace ksweep::graph::cliques {
namespace {

using List = std::vector<Vertex>;

void add(std::uint64_t& sum, std::uint64_t more) {
  if (__builtin_add_overflow(sum, more, &sum)) sum = UINT64_MAX;
}

class Counter {
 public:
  explicit Counter(const Graph& heavier) : table_(heavier) {}

  std::uint64_t count_from(Vertex root, unsigned k) {
    table_.tabulate(root);
    List& all = level(0).set;
    all.resize(table_.columns());
    std::iota(all.begin(), all.end(), 0);
    return count(0, k - 1, k - 1)[k - 1];
  }

 private:
  struct Level {
    List set;
    std::uint64_t cliques[largest_k];  // by size
  };

  // Kept between calls, so that the recursion allocates next to nothing.
  Level& level(size_t depth) {
    if (levels_.size() <= depth) levels_.resize(depth + 1);
    return levels_[depth];
  }

  // The polynomial of the set at `depth`, which it uses up. Only the terms from `least` to `most`
  // need be right.
  const std::uint64_t* count(size_t depth, int least, int most) {
    Level& here = level(depth);
    std::fill_n(here.cliques, most + 1, 0);
    here.cliques[0] = 1;
    if (here.set.empty() || static_cast<int>(here.set.size()) < least) return here.cliques;
    if (most == 2) {
      here.cliques[1] = here.set.size();
      for (size_t i = 0; i < here.set.size(); ++i) {
        here.cliques[2] += table_.count_neighbours(here.set[i], {here.set.data(), i});
      }
      return here.cliques;
    }

    const Vertex hub = best_connected(here.set);
    // For small sizes, the hub's own term is worth its cost only in a set that is nearly a clique.
    const bool keeps_hub =
        most > 4 || table_.count_neighbours(hub, here.set) + 2 >= here.set.size();
    for (size_t i = here.set.size(); i-- > 0;) {
      const Vertex v = here.set[i];
      if (keeps_hub && (v == hub || table_.are_adjacent(hub, v))) continue;
      here.set.erase(here.set.begin() + i);
      const std::uint64_t* with_v = count_around(v, depth, least - 1, most - 1);
      for (int size = 1; size <= most; ++size) add(here.cliques[size], with_v[size - 1]);
    }
    if (!keeps_hub) return here.cliques;
    const std::uint64_t* around_hub = count_around(hub, depth, least - 1, most);
    for (int size = 1; size <= most; ++size) {
      add(here.cliques[size], around_hub[size]);
      add(here.cliques[size], around_hub[size - 1]);
    }
    return here.cliques;
  }

  const std::uint64_t* count_around(Vertex v, size_t depth, int least, int most) {
    table_.keep_neighbours(v, level(depth).set, level(depth + 1).set);
    return count(depth + 1, least, most);
  }

  Vertex best_connected(const List& set) const {
    Vertex best = set.front();
    size_t most = 0;
    for (const Vertex v : set) {
      const size_t neighbours = table_.count_neighbours(v, set);
      if (neighbours + 1 == set.size()) return v;
      if (neighbours > most) best = v;
      most = std::max(most, neighbours);
    }
    return best;
  }

  AdjacencyTable table_;
  std::deque<Level> levels_;
};

std::uint64_t count_by_polynomials(const Graph& graph, unsigned k) {
  const Graph heavier = heavier_neighbours(graph);
  std::uint64_t total = 0;
#pragma omp parallel
  {
    Counter counter(heavier);
    std::uint64_t count = 0;
#pragma omp for schedule(dynamic) nowait
    for (Vertex root = 0; root < graph.vertex_count(); ++root) {
      add(count, counter.count_from(root, k));
    }
#pragma omp critical
    add(total, count);
  }
  return total;
}

}  // namespace

void Problem::check(Check& check) const {
  const unsigned k = clique_size(check);
  const auto [count, overflows] = answer.host[0];
  if (overflows != 0) {
    fail("the graph has more than ", too_many - 1, " cliques of ", k,
         " vertices, the largest count that can be stored; choose another k");
  }
  check_counts(check, graph, std::to_string(k) + "-cliques", {{"count", count}},
               [&] { return std::vector{count_by_polynomials(graph, k)}; });
}

}  // namespace ksweep::graph::cliques
