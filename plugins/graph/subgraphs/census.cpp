// Each formula chooses a pattern's parts apart from each other, and then takes off the choices in
// which two vertices coincide. Those are copies of smaller patterns.
#include "census.hpp"

namespace ksweep::graph::subgraphs {
namespace {

using enum Motif;

Wide pairs(Wide n) { return n * (n - 1) / 2; }
// Most are small, and dividing 128 bits is slow.
Wide triples(Wide n) {
  const auto small = static_cast<std::int64_t>(n);
  return n < 1 << 20 ? small * (small - 1) * (small - 2) / 6 : pairs(n) * (n - 2) / 3;
}

template <class Term>
Wide sum_over_degrees(const Scene& scene, Term term) {
  return sum_over_vertices(scene,
                           [&] { return [&](Vertex v) { return term(v, scene.degree(v)); }; });
}

// The paths of two edges that start at v.
Wide wedges_from(const Scene& scene, Vertex v) {
  std::uint64_t count = 0;
  for (const Vertex other : scene.neighbours(v)) count += scene.degree(other) - 1;
  return count;
}

// Pairs of those, with two different first edges.
Wide wedge_pairs_from(const Scene& scene, Vertex v) {
  Wide count = pairs(wedges_from(scene, v));
  for (const Vertex other : scene.neighbours(v)) count -= pairs(scene.degree(other) - 1);
  return count;
}

}  // namespace

const ArcTriangles& Census::arc_triangles() {
  if (!arc_triangles_) arc_triangles_ = count_triangles_of_arcs(scene_);
  return *arc_triangles_;
}

const CornerSums& Census::corner_sums() {
  if (!corner_sums_) corner_sums_ = sum_over_corners(scene_, arc_triangles());
  return *corner_sums_;
}

// A pattern with a vertex that is next to all others is a smaller one in that one's neighbourhood.
const Sums& Census::neighbourhood_sums() {
  if (!neighbourhood_sums_) {
    neighbourhood_sums_ = sum_over_neighbourhoods(scene_, 3, [](const Scene& around) {
      Census inner(around);
      const Wide diamonds = inner(diamond);
      return Sums{
          {inner(triangle) * (Wide{around.vertex_count} - 3), inner(tailed_triangle), diamonds}};
    });
  }
  return *neighbourhood_sums_;
}

template <class Term>
Wide Census::sum_over_edges(Term term) {
  const ArcTriangles& triangles = arc_triangles();
  return sum_over_degrees(scene_, [&](Vertex v, Wide degree) {
    Wide sum = 0;
    for (EdgeIndex arc = scene_.offsets[v]; arc < scene_.first_later_arc(v); ++arc) {
      if (triangles[arc] != 0)
        sum += term(degree, scene_.degree(scene_.targets[arc]), triangles[arc]);
    }
    return sum;
  });
}

template <class Term>
Wide Census::sum_with_triangles(Term term) {
  const ArcTriangles& triangles = arc_triangles();
  return sum_over_degrees(scene_, [&](Vertex v, Wide degree) {
    std::uint64_t twice = 0;
    for (EdgeIndex arc = scene_.offsets[v]; arc < scene_.offsets[v + 1]; ++arc)
      twice += triangles[arc];
    return twice == 0 ? 0 : term(v, degree, twice / 2);
  });
}

Wide Census::operator()(Motif motif) {
  std::optional<Wide>& count = counts_[static_cast<size_t>(motif)];
  if (!count) count = count_sparse(motif);
  return *count;
}

// Patterns without a triangle.
Wide Census::count_sparse(Motif motif) {
  Census& count = *this;
  const auto over_vertices = [&](auto term) { return sum_over_degrees(scene_, term); };
  switch (motif) {
    case path2:
      return scene_.arc_count / 2;
    case wedge:
      return over_vertices([](Vertex, Wide d) { return pairs(d); });
    case claw:
      return over_vertices([](Vertex, Wide d) { return triples(d); });
    case star5:
      return over_vertices([](Vertex, Wide d) { return triples(d) * (d - 3) / 4; });
    case path4:
      return over_vertices([&](Vertex v, Wide d) { return (d - 1) * wedges_from(scene_, v); }) / 2 -
             3 * count(triangle);
    case fork:
      return over_vertices(
                 [&](Vertex v, Wide d) { return pairs(d - 1) * wedges_from(scene_, v); }) -
             2 * count(tailed_triangle);
    case path5: {
      const Wide tailed = count(tailed_triangle);  // first, since its pass gives the triangles too
      return over_vertices([&](Vertex v, Wide) { return wedge_pairs_from(scene_, v); }) -
             4 * count(cycle4) - 2 * tailed - 3 * count(triangle);
    }
    case cycle4:
      return count_4_cycles(scene_);
    case banner:
      return sum_edges_at_4_cycles(scene_) - 2 * count(diamond);
    case cycle5:
      return count_5_cycles(scene_);
    case k23:
      return count_k23(scene_);
    default:
      return count_with_triangles(motif);
  }
}

Wide Census::count_with_triangles(Motif motif) {
  Census& count = *this;
  switch (motif) {
    case triangle:
      if (!arc_triangles_) return count_triangles(scene_);
      return sum_over_edges([](Wide, Wide, Wide t) { return t; }) / 3;
    case tailed_triangle:
      return sum_with_triangles([](Vertex, Wide d, Wide t) { return t * (d - 2); });
    case cricket:
      return sum_with_triangles([](Vertex, Wide d, Wide t) { return t * pairs(d - 2); });
    case tadpole: {
      const Wide choices =
          sum_with_triangles([&](Vertex v, Wide, Wide t) { return t * wedges_from(scene_, v); });
      return choices - 2 * count(tailed_triangle) - 6 * count(triangle) - 4 * count(diamond);
    }
    case bowtie:
      return sum_with_triangles([](Vertex, Wide, Wide t) { return pairs(t); }) - 2 * count(diamond);
    case diamond:
      return sum_over_edges([](Wide, Wide, Wide t) { return pairs(t); });
    case book:
      return sum_over_edges([](Wide, Wide, Wide t) { return triples(t); });
    case bull:
      return sum_over_edges([](Wide a, Wide b, Wide t) { return t * (a - 2) * (b - 2); }) -
             2 * count(diamond);
    case dart:
      return sum_over_edges([](Wide a, Wide b, Wide t) { return pairs(t) * (a + b - 6); });
    case house:
      return sum_triangles_on_4_cycles(scene_, arc_triangles()) - 4 * count(diamond);
    case kite:
      return corner_sums().tips_with_tails - 12 * count(clique4);
    case gem:
      return corner_sums().both_sides - 12 * count(clique4);
    default:
      return count_dense(motif);
  }
}

Wide Census::count_dense(Motif motif) {
  switch (motif) {
    case diamond_wedge:
      return count_diamond_wedges(scene_);
    case wheel5:
      return sum_over_neighbourhoods(
                 scene_, 4, [](const Scene& around) { return Sums{{count_4_cycles(around)}}; })
          .of[0];
    case tailed_clique:
      return neighbourhood_sums().of[0];
    case hatted_clique:
      return neighbourhood_sums().of[1] / 2;
    case almost_clique:
      return neighbourhood_sums().of[2] / 3;
    case clique4:
      return count_cliques(scene_, 4);
    default:
      return count_cliques(scene_, 5 + static_cast<int>(motif) - static_cast<int>(clique5));
  }
}

}  // namespace ksweep::graph::subgraphs
