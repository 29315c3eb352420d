// Each edge is scored at its end of higher degree (Chiba and Nishizeki, 1985): a thread marks that
// end's neighbours in a bitmap, once for all its edges, and reads the other end's shorter list.
#include <cstdint>
#include <utility>
#include <vector>

#include "similarity.hpp"

namespace ksweep::graph::similarity {
namespace {

class Marks {
 public:
  explicit Marks(Vertex vertex_count) : words_(vertex_count / 32 + 1) {}

  void flip(VertexList list) {
    for (const Vertex v : list) words_[v / 32] ^= 1U << v % 32;
  }

  Vertex count(VertexList list) const {
    Vertex total = 0;
    for (const Vertex v : list) total += has(v);
    return total;
  }

  double weigh(VertexList list, const double* weights) const {
    double total = 0;
    for (const Vertex v : list) {
      if (has(v) != 0) total += weights[v];
    }
    return total;
  }

 private:
  Vertex has(Vertex v) const { return words_[v / 32] >> v % 32 & 1; }

  std::vector<std::uint32_t> words_;
};

void score_edges(Problem& problem, Run& run) {
  const Measure measure = chosen_measure(run);
  const Csr graph = view(problem.graph);
  const EdgeNumbers edge_number{graph, problem.edge_ends.host.data()};
  Array<double> weights(measure == Measure::adamic_adar ? graph.vertex_count : 0);
#pragma omp parallel
  {
#pragma omp for schedule(static)
    for (std::size_t v = 0; v < weights.size(); ++v)
      weights[v] = adamic_adar_weight(graph.degree(v));

    Marks marks(graph.vertex_count);
#pragma omp for schedule(dynamic, 32)
    for (Vertex a = 0; a < graph.vertex_count; ++a) {
      const VertexList longer = graph.neighbours(a);
      marks.flip(longer);
      for (const Vertex b : longer) {
        const VertexList shorter = graph.neighbours(b);
        if (std::pair(shorter.size, b) > std::pair(longer.size, a)) continue;
        const double common =
            weights.empty() ? marks.count(shorter) : marks.weigh(shorter, weights.data());
        problem.scores.host[edge_number(a, b)] = score(measure, common, longer.size, shorter.size);
      }
      marks.flip(longer);
    }
  }
}

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu("openmp", {.help = "tests each edge's shorter list against a bitmap of the longer"},
             score_edges);
}

}  // namespace ksweep::graph::similarity
