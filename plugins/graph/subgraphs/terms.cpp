// Sums of a motif's terms over the vertices or the edges.
#include "passes.hpp"

namespace ksweep::graph::subgraphs {

Wide sum_vertex_terms(const Scene& scene, Motif motif, const ArcTriangles* triangles) {
  return sum_over_vertices(scene, [&] {
    return [&](Vertex v) {
      std::uint64_t twice = 0;
      if (triangles != nullptr) {
        for (EdgeIndex arc = scene.offsets[v]; arc < scene.offsets[v + 1]; ++arc)
          twice += (*triangles)[arc];
        if (twice == 0) return Wide{0};
      }
      std::uint64_t wedges = 0;
      if (reads_wedges(motif)) {
        for (const Vertex other : scene.neighbours(v)) wedges += scene.degree(other) - 1;
      }
      return term_at_vertex(motif, {scene.degree(v), wedges, twice / 2, scene.vertex_count});
    };
  });
}

Wide sum_edge_terms(const Scene& scene, Motif motif, const ArcTriangles& triangles) {
  return sum_over_vertices(scene, [&] {
    return [&](Vertex v) {
      Wide sum = 0;
      for (EdgeIndex arc = scene.offsets[v]; arc < scene.first_later_arc(v); ++arc) {
        if (triangles[arc] == 0) continue;
        const Vertex far_degree = reads_degrees(motif) ? scene.degree(scene.targets[arc]) : 0;
        sum += term_at_edge(motif, scene.degree(v), far_degree, triangles[arc]);
      }
      return sum;
    };
  });
}

}  // namespace ksweep::graph::subgraphs
