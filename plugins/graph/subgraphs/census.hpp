// The number of copies, not induced, of every connected pattern of up to five vertices.
#pragma once

#include <array>
#include <optional>

#include "passes.hpp"

namespace ksweep::graph::subgraphs {

// clang-format off
enum class Motif {
  path2, wedge, triangle,
  claw, path4, tailed_triangle, cycle4, diamond, clique4,
  star5, fork, path5, cricket, bull, tadpole, banner, cycle5, bowtie, dart, kite, house, k23, book,
  tailed_clique, gem, diamond_wedge, hatted_clique, wheel5, almost_clique, clique5,
  clique6, clique7
};
// As read_pattern() knows them.
inline constexpr std::array motif_names = {
  "path2", "wedge", "triangle",
  "claw", "path4", "tailed_triangle", "cycle4", "diamond", "clique4",
  "star5", "fork", "path5", "cricket", "bull", "tadpole", "banner", "cycle5", "bowtie", "dart",
  "kite", "house", "k23", "book", "tailed_clique", "gem", "diamond_wedge", "hatted_clique",
  "wheel5", "almost_clique", "clique5",
  "clique6", "clique7"
};
// clang-format on

// Makes each pass when a count first needs it, and keeps what it found.
class Census {
 public:
  explicit Census(const Scene& scene) : scene_(scene) {}

  Wide operator()(Motif motif);

 private:
  Wide count_sparse(Motif motif);
  Wide count_with_triangles(Motif motif);
  Wide count_dense(Motif motif);

  const ArcTriangles& arc_triangles();
  const CornerSums& corner_sums();
  const Sums& neighbourhood_sums();
  // The sum of term(degree, other end's degree, triangles) over the edges that are in triangles.
  template <class Term>
  Wide sum_over_edges(Term term);
  // The sum of term(vertex, degree, triangles).
  template <class Term>
  Wide sum_with_triangles(Term term);

  Scene scene_;
  std::array<std::optional<Wide>, motif_names.size()> counts_;
  std::optional<ArcTriangles> arc_triangles_;
  std::optional<CornerSums> corner_sums_;
  std::optional<Sums> neighbourhood_sums_;
};

}  // namespace ksweep::graph::subgraphs
