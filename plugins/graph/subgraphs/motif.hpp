// The patterns that have formulas of their own, and those formulas' terms for one vertex or edge.
#pragma once

#include <array>
#include <cstdint>
#include <ksweep/sdk/element.hpp>

namespace ksweep::graph::subgraphs {

// Holds every term of a formula for a graph that fits in memory.
__extension__ using Wide = __int128;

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

KSWEEP_HOST_DEVICE inline Wide pairs(Wide n) { return n * (n - 1) / 2; }
// Most are small, and dividing 128 bits is slow.
KSWEEP_HOST_DEVICE inline Wide triples(Wide n) {
  const auto small = static_cast<std::int64_t>(n);
  return n < 1 << 20 ? small * (small - 1) * (small - 2) / 6 : pairs(n) * (n - 2) / 3;
}

struct AtVertex {
  Wide degree;
  Wide wedges;     // the paths of two edges that start here, if reads_wedges()
  Wide triangles;  // if the sum was given the edges' triangles
  Wide peers;      // in a neighbourhood: its vertices
};

inline bool reads_wedges(Motif motif) {
  return motif == Motif::path4 || motif == Motif::fork || motif == Motif::path5 ||
         motif == Motif::tadpole;
}

KSWEEP_HOST_DEVICE inline Wide term_at_vertex(Motif motif, const AtVertex& at) {
  const Wide d = at.degree;
  const Wide t = at.triangles;
  switch (motif) {
    case Motif::wedge:
      return pairs(d);
    case Motif::claw:
      return triples(d);
    case Motif::star5:
      return triples(d) * (d - 3) / 4;
    case Motif::path4:
      return (d - 1) * at.wedges;
    case Motif::fork:
      return pairs(d - 1) * at.wedges;
    case Motif::path5:  // less the pairs of wedges that share a first edge, which ends here
      return pairs(at.wedges) - d * pairs(d - 1);
    case Motif::tailed_triangle:
      return t * (d - 2);
    case Motif::cricket:
      return t * pairs(d - 2);
    case Motif::tadpole:
      return t * at.wedges;
    case Motif::tailed_clique:  // in the neighbourhood of the vertex that has the tail
      return t * (at.peers - 3);
    default:  // the bowtie
      return pairs(t);
  }
}

// A pattern whose other vertices touch only the ends of one edge: tips both, and tails one.
struct Fringe {
  unsigned tips = 0, tails = 0, far_tails = 0;

  KSWEEP_HOST_DEVICE bool reads_degrees() const { return tails + far_tails != 0; }
  bool reads_triangles() const { return tips + tails * far_tails != 0; }  // a star does not

  // The one-to-one maps onto an edge in `t` triangles, whose ends have the degrees `a` and `b`.
  KSWEEP_HOST_DEVICE Wide maps(std::int64_t a, std::int64_t b, std::int64_t t) const {
    return arrangements(t, tips) *
           (reads_degrees() ? place_tails(a, b, t) + place_tails(b, a, t) : 2);
  }

 private:
  // Of k out of n things.
  KSWEEP_HOST_DEVICE static Wide arrangements(std::int64_t n, unsigned k) {
    Wide product = 1;
    for (unsigned i = 0; i < k; ++i) product *= n - i;
    return product;
  }

  // The first end's tails take some of the common neighbours that the tips have left.
  KSWEEP_HOST_DEVICE Wide place_tails(std::int64_t a, std::int64_t b, std::int64_t t) const {
    Wide sum = 0;
    for (unsigned common = 0, choices = 1; common <= tails; ++common) {
      sum += choices * arrangements(t - tips, common) * arrangements(a - 1 - t, tails - common) *
             arrangements(b - 1 - tips - common, far_tails);
      choices = choices * (tails - common) / (common + 1);
    }
    return sum;
  }
};

// Sums over the three corners of each triangle.
struct CornerSums {
  Wide tips_with_tails = 0;  // another triangle on the opposite edge, and a third edge here
  Wide both_sides = 0;       // another triangle on each of the corner's edges

  KSWEEP_HOST_DEVICE void operator+=(const CornerSums& more) {
    tips_with_tails += more.tips_with_tails;
    both_sides += more.both_sides;
  }
};

// A triangle's corner.
struct Corner {
  std::uint64_t degree;
  std::uint64_t facing;  // the triangles on the opposite edge
};

KSWEEP_HOST_DEVICE inline CornerSums terms_at_triangle(Corner a, Corner b, Corner c) {
  const auto tip = [](Corner at) { return Wide{(at.facing - 1) * (at.degree - 2)}; };
  const auto sides = [](Corner x, Corner y) { return Wide{(x.facing - 1) * (y.facing - 1)}; };
  return {tip(a) + tip(b) + tip(c), sides(a, b) + sides(a, c) + sides(b, c)};
}

// Up to three sums in one pass.
struct Sums {
  Wide of[3] = {};

  void operator+=(const Sums& more) {
    for (int i = 0; i < 3; ++i) of[i] += more.of[i];
  }
};

}  // namespace ksweep::graph::subgraphs
