// The passes over a graph from which the formulas get their terms. None lists what it counts: the
// methods follow Chiba and Nishizeki (1985) and ESCAPE (Pinar, Seshadhri and Vishal, 2017).
#pragma once

#include <functional>
#include <ksweep/graph/ranked.hpp>
#include <ksweep/graph/simd.hpp>
#include <span>
#include <vector>

namespace ksweep::graph::subgraphs {

// Holds every term of a formula for a graph that fits in memory.
__extension__ using Wide = __int128;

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
ArcTriangles count_triangles_of_arcs(const Scene& scene);

// Sums over the three corners of each triangle.
struct CornerSums {
  Wide tips_with_tails = 0;  // another triangle on the opposite edge, and a third edge here
  Wide both_sides = 0;       // another triangle on each of the corner's edges

  void operator+=(const CornerSums& more) {
    tips_with_tails += more.tips_with_tails;
    both_sides += more.both_sides;
  }
};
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

// Up to three sums in one pass.
struct Sums {
  Wide of[3] = {};

  void operator+=(const Sums& more) {
    for (int i = 0; i < 3; ++i) of[i] += more.of[i];
  }
};
// Over the subgraphs that the vertices' neighbours induce, if they have `least_edges`.
Sums sum_over_neighbourhoods(const Scene& scene, unsigned least_edges,
                             const std::function<Sums(const Scene&)>& term);

}  // namespace ksweep::graph::subgraphs
