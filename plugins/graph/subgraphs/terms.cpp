// Sums of a pattern's terms over the vertices or the edges.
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

Wide count_fringe_maps(const Scene& scene, Fringe fringe, const ArcTriangles* triangles) {
  return sum_over_vertices(scene, [&] {
    return [&](Vertex v) {
      Wide sum = 0;
      for (EdgeIndex arc = scene.offsets[v]; arc < scene.first_later_arc(v); ++arc) {
        const Vertex t = triangles == nullptr ? 0 : (*triangles)[arc];
        if (t < fringe.tips) continue;
        const Vertex far_degree = fringe.reads_degrees() ? scene.degree(scene.targets[arc]) : 0;
        sum += fringe.maps(scene.degree(v), far_degree, t);
      }
      return sum;
    };
  });
}

}  // namespace ksweep::graph::subgraphs
