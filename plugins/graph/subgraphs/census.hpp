// The number of copies, not induced, of every connected pattern of up to five vertices.
//
// Each formula chooses a pattern's parts apart from each other, and then takes off the choices in
// which two vertices coincide. Those are copies of smaller patterns.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "motif.hpp"

namespace ksweep::graph::subgraphs {

// Makes each pass when a count first needs it, and keeps what it found. The scene's type chooses
// between the passes of passes.hpp and those of gpu_passes.hpp.
template <class AnyScene>
class Census {
 public:
  explicit Census(const AnyScene& scene) : scene_(scene) {}

  Wide operator()(Motif motif) {
    std::optional<Wide>& count = counts_[static_cast<std::size_t>(motif)];
    if (!count) count = count_sparse(motif);
    return *count;
  }

  // Counts maps, not copies.
  Wide over_edges(Fringe fringe) {
    return count_fringe_maps(scene_, fringe, fringe.reads_triangles() ? &triangles() : nullptr);
  }

 private:
  using Triangles = decltype(count_edge_triangles(std::declval<const AnyScene&>()));

  // Patterns without a triangle.
  Wide count_sparse(Motif motif) {
    Census& count = *this;
    switch (motif) {
      case Motif::path2:
        return scene_.arc_count / 2;
      case Motif::wedge:
      case Motif::claw:
      case Motif::star5:
        return over_vertices(motif);
      case Motif::path4:
        return over_vertices(motif) / 2 - 3 * count(Motif::triangle);
      case Motif::fork:
        return over_vertices(motif) - 2 * count(Motif::tailed_triangle);
      case Motif::path5: {
        const Wide tailed = count(Motif::tailed_triangle);  // first: its pass gives the triangles
        return over_vertices(motif) - 4 * count(Motif::cycle4) - 2 * tailed -
               3 * count(Motif::triangle);
      }
      case Motif::cycle4:
        return count_4_cycles(scene_);
      case Motif::banner:
        return sum_edges_at_4_cycles(scene_) - 2 * count(Motif::diamond);
      case Motif::cycle5:
        return count_5_cycles(scene_);
      case Motif::k23:
        return count_k23(scene_);
      default:
        return count_with_triangles(motif);
    }
  }

  Wide count_with_triangles(Motif motif) {
    Census& count = *this;
    switch (motif) {
      case Motif::triangle:
        return triangles_ ? over_edges({.tips = 1}) / 6 : count_triangles(scene_);
      case Motif::tailed_triangle:
      case Motif::cricket:
        return over_corners(motif);
      case Motif::tadpole: {
        const Wide choices = over_corners(motif);
        return choices - 2 * count(Motif::tailed_triangle) - 6 * count(Motif::triangle) -
               4 * count(Motif::diamond);
      }
      case Motif::bowtie:
        return over_corners(motif) - 2 * count(Motif::diamond);
      case Motif::diamond:
        return over_edges({.tips = 2}) / 4;
      case Motif::book:
        return over_edges({.tips = 3}) / 12;
      case Motif::dart:
        return over_edges({.tips = 2, .tails = 1}) / 2;
      case Motif::bull:
        return over_edges({.tips = 1, .tails = 1, .far_tails = 1}) / 2;
      case Motif::house:
        return sum_triangles_on_4_cycles(scene_, triangles()) - 4 * count(Motif::diamond);
      case Motif::kite:
        return corner_sums().tips_with_tails - 12 * count(Motif::clique4);
      case Motif::gem:
        return corner_sums().both_sides - 12 * count(Motif::clique4);
      default:
        return count_dense(motif);
    }
  }

  Wide count_dense(Motif motif) {
    switch (motif) {
      case Motif::diamond_wedge:
        return count_diamond_wedges(scene_);
      case Motif::wheel5:
        return sum_over_neighbourhoods(
                   scene_, 4, [](const AnyScene& around) { return Sums{{count_4_cycles(around)}}; })
            .of[0];
      case Motif::tailed_clique:
        return neighbourhood_sums().of[0] / 3;
      case Motif::hatted_clique:
        return neighbourhood_sums().of[1] / 2;
      case Motif::almost_clique:
        return neighbourhood_sums().of[2] / 3;
      case Motif::clique4:
        return count_cliques(scene_, 4);
      default:
        return count_cliques(scene_,
                             5 + static_cast<int>(motif) - static_cast<int>(Motif::clique5));
    }
  }

  Wide over_vertices(Motif motif) { return sum_vertex_terms(scene_, motif, nullptr); }
  Wide over_corners(Motif motif) { return sum_vertex_terms(scene_, motif, &triangles()); }

  const Triangles& triangles() {
    if (!triangles_) triangles_ = count_edge_triangles(scene_);
    return *triangles_;
  }

  const CornerSums& corner_sums() {
    if (!corner_sums_) corner_sums_ = sum_over_corners(scene_, triangles());
    return *corner_sums_;
  }

  // A pattern with a vertex that is next to all others is a smaller one in its neighbourhood.
  const Sums& neighbourhood_sums() {
    if (!neighbourhood_sums_) {
      neighbourhood_sums_ = sum_over_neighbourhoods(scene_, 3, [](const AnyScene& around) {
        Census inner(around);
        return Sums{{inner.over_corners(Motif::tailed_clique), inner(Motif::tailed_triangle),
                     inner(Motif::diamond)}};
      });
    }
    return *neighbourhood_sums_;
  }

  AnyScene scene_;
  std::array<std::optional<Wide>, motif_names.size()> counts_;
  std::optional<Triangles> triangles_;
  std::optional<CornerSums> corner_sums_;
  std::optional<Sums> neighbourhood_sums_;
};

}  // namespace ksweep::graph::subgraphs
