// What a run keeps of the stars, which are far too many to store.
#pragma once

#include <cstdint>
#include <ksweep/graph/graph.hpp>
#include <ksweep/sdk/element.hpp>

namespace ksweep::graph::clique_stars {

// The finaliser of MurmurHash3 (Appleby).
KSWEEP_HOST_DEVICE inline std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 33) * 0xFF51AFD7ED558CCD;
  bits = (bits ^ bits >> 33) * 0xC4CEB9FE1A85EC53;
  return bits ^ bits >> 33;
}

// `v` is the vertex's number in the input.
KSWEEP_HOST_DEVICE inline std::uint64_t tag_of(Vertex v) { return mix(v + std::uint64_t{1}) | 1; }

struct Totals {
  std::uint64_t count = 0;
  std::uint64_t star_vertices = 0;
  // The sum, modulo 2^64, of mix(the sum of the clique's tags) * the member's tag, over each clique
  // and each member of its star. No count gives it: a variant has to know who the members are.
  std::uint64_t digest = 0;

  KSWEEP_HOST_DEVICE void operator+=(const Totals& more) {
    count += more.count;
    star_vertices += more.star_vertices;
    digest += more.digest;
  }
};

}  // namespace ksweep::graph::clique_stars
