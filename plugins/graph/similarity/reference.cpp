// The scores that the variants are checked against. It uses none of their code: neither the
// library's orientation, nor the formulas and edge numbers of measure.hpp.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "similarity.hpp"

namespace ksweep::graph::similarity {
namespace {

// Where each vertex's edges start, when those that pass keeps(vertex, neighbour) are laid end to
// end.
template <class Keeps>
std::vector<EdgeIndex> starts_of(const Graph& graph, Keeps keeps) {
  std::vector<EdgeIndex> starts(graph.vertex_count() + std::size_t{1});
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (const Vertex other : graph.neighbours(v)) starts[v + 1] += keeps(v, other);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

// Each edge, kept once, at its end of lower degree.
struct Upward {
  std::vector<EdgeIndex> starts;
  Array<Vertex> heads;

  explicit Upward(const Graph& graph)
      : starts(starts_of(graph, [&](Vertex a, Vertex b) { return rises(graph, a, b); })),
        heads(starts.back()) {
#pragma omp parallel for schedule(dynamic, 256)
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      std::ranges::copy_if(graph.neighbours(v), heads.data() + starts[v],
                           [&](Vertex other) { return rises(graph, v, other); });
    }
  }

  static bool rises(const Graph& graph, Vertex from, Vertex to) {
    return std::pair(graph.degree(from), from) < std::pair(graph.degree(to), to);
  }

  EdgeIndex find(Vertex from, Vertex to) const {
    const Vertex* all = heads.data();
    return std::lower_bound(all + starts[from], all + starts[from + 1], to) - all;
  }
};

// For each upward edge, the total weight of the third corners of its triangles.
std::vector<double> weigh_corners(const Upward& up, const std::vector<double>& weights) {
  std::vector<double> totals(up.heads.size());
  const auto add = [&](EdgeIndex edge, double amount) {
#pragma omp atomic
    totals[edge] += amount;
  };
#pragma omp parallel
  {
    std::vector<Vertex> slots(weights.size());  // 1 + the place in a's list; 0 for other vertices
    std::vector<double> own;
#pragma omp for schedule(dynamic, 64)
    for (std::size_t a = 0; a < weights.size(); ++a) {
      const EdgeIndex first = up.starts[a];
      own.assign(up.starts[a + 1] - first, 0);
      for (Vertex i = 0; i < own.size(); ++i) slots[up.heads[first + i]] = i + 1;
      for (Vertex i = 0; i < own.size(); ++i) {
        const Vertex b = up.heads[first + i];
        for (EdgeIndex edge = up.starts[b]; edge < up.starts[b + 1]; ++edge) {
          const Vertex c = up.heads[edge];
          if (slots[c] == 0) continue;
          own[i] += weights[c];
          own[slots[c] - 1] += weights[b];
          add(edge, weights[a]);
        }
      }
      for (Vertex i = 0; i < own.size(); ++i) {
        slots[up.heads[first + i]] = 0;
        add(first + i, own[i]);
      }
    }
  }
  return totals;
}

double divisor(Measure measure, double common, double degree_a, double degree_b) {
  switch (measure) {
    case Measure::jaccard:
      return degree_a + degree_b - common;
    case Measure::overlap:
      return std::min(degree_a, degree_b);
    default:
      return 1;
  }
}

}  // namespace

std::vector<double> reference_scores(const Graph& graph, Measure measure) {
  require_host_memory(20.0 * static_cast<double>(graph.edge_count()));
  std::vector<double> weights(graph.vertex_count(), 1);
  for (Vertex v = 0; v < graph.vertex_count() && measure == Measure::adamic_adar; ++v) {
    if (graph.degree(v) > 1) weights[v] = 1 / std::log(graph.degree(v));
  }
  const Upward up(graph);
  const std::vector<double> totals = weigh_corners(up, weights);

  const std::vector<EdgeIndex> starts = starts_of(graph, std::less{});
  std::vector<double> scores(graph.edge_count());
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex a = 0; a < graph.vertex_count(); ++a) {
    EdgeIndex edge = starts[a];
    for (const Vertex b : graph.neighbours(a)) {
      if (b < a) continue;
      const double common = totals[Upward::rises(graph, a, b) ? up.find(a, b) : up.find(b, a)];
      scores[edge++] = common / divisor(measure, common, graph.degree(a), graph.degree(b));
    }
  }
  return scores;
}

}  // namespace ksweep::graph::similarity
