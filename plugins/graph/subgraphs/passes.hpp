// The passes over a graph from which the formulas get their terms. None lists what it counts: the
// methods follow Chiba and Nishizeki (1985) and ESCAPE (Pinar, Seshadhri and Vishal, 2017).
#pragma once

#include <functional>
#include <ksweep/graph/ranked.hpp>
#include <ksweep/graph/simd.hpp>
#include <span>
#include <vector>

#include "motif.hpp"
#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// A whole graph, which threads share, or one vertex's neighbourhood, which one thread takes.
struct Scene : RankedLists {
  unsigned threads = 1;
  Simd simd = Simd::portable;
};

// The sum of work(v) over the vertices that have edges. Each thread calls make_work() once.
template <class MakeWork>
auto sum_over_vertices(const Scene& scene, MakeWork make_work) {
  using Sum = decltype(make_work()(Vertex{}));
  Sum total{};
  if (scene.threads == 1) {
    auto work = make_work();
    for (Vertex v = 0; v < scene.vertex_count; ++v) {
      if (scene.degree(v) != 0) total += work(v);
    }
    return total;
  }
  const unsigned parts = scene.threads * 512;
#pragma omp parallel
  {
    auto work = make_work();
    Sum own{};
#pragma omp for schedule(dynamic) nowait
    for (unsigned part = 0; part < parts; ++part) {
      const Vertex end = scene.start_of_part(part + 1, parts);
      for (Vertex v = scene.start_of_part(part, parts); v < end; ++v) own += work(v);
    }
#pragma omp critical
    total += own;
  }
  return total;
}

// For each arc, the triangles on its edge.
using ArcTriangles = Array<Vertex>;

Wide count_triangles(const Scene& scene);
ArcTriangles count_edge_triangles(const Scene& scene);

// With `triangles`, only vertices that are in one have terms.
Wide sum_vertex_terms(const Scene& scene, Motif motif, const ArcTriangles* triangles);
Wide count_fringe_maps(const Scene& scene, Fringe fringe, const ArcTriangles* triangles);
CornerSums sum_over_corners(const Scene& scene, const ArcTriangles& triangles);
// The triangles with a tail, whose end is the earliest of the four vertices.
Wide count_early_tails(const Scene& scene);

Wide count_4_cycles(const Scene& scene);
// Over the 4-cycles: the triangles on their edges, or the other edges at their corners.
Wide sum_triangles_on_4_cycles(const Scene& scene, const ArcTriangles& triangles);
Wide sum_edges_at_4_cycles(const Scene& scene);
Wide count_5_cycles(const Scene& scene);
Wide count_k23(const Scene& scene);
Wide count_diamond_wedges(const Scene& scene);

Wide count_cliques(const Scene& scene, unsigned size);
// For a pattern that can fold (folding.hpp), if most_maps() is below 2^127.
Wide count_maps_by_folding(const Scene& scene, const Pattern& pattern);

// Over the subgraphs that the vertices' neighbours induce, if they have `least_edges`.
Sums sum_over_neighbourhoods(const Scene& scene, unsigned least_edges,
                             const std::function<Sums(const Scene&)>& term);

}  // namespace ksweep::graph::subgraphs
