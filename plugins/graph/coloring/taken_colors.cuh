// The set of colours that one vertex's neighbours have taken.
#pragma once

#include <cstdint>
#include <ksweep/graph/csr.hpp>
#include <ksweep/graph/team.cuh>

#include "coloring.hpp"

namespace ksweep::graph::coloring {

// A bitmap whose first words are in shared memory, and whose others are in global memory. A vertex
// needs only a bit for each neighbour, so one bit for each arc of the graph is enough for all.
class TakenColors {
 public:
  static std::size_t overflow_words(const Csr& graph) { return graph.arc_count / 32; }

  // Both `near` and the graph's `overflow` must be zero.
  __device__ TakenColors(std::uint32_t* near, unsigned near_words, std::uint32_t* overflow,
                         EdgeIndex first_arc, Vertex degree)
      : near_(near), far_(overflow + first_arc / 32), near_words_(near_words), degree_(degree) {}

  __device__ void add(Color color) const {
    const unsigned word = color / 32;
    if (word < near_words_) {
      atomicOr(&near_[word], 1U << color % 32);
    } else if (color < degree_) {
      atomicOr(&far_[word - near_words_], 1U << color % 32);
    }
  }

  // Every lane of the team must call it.
  __device__ Color least_free(const Team& team) const {
    for (unsigned word = team.lane();; word += team.size()) {
      const std::uint32_t free = ~load(word);
      const unsigned lanes = team.ballot(free != 0);
      if (lanes != 0) return team.broadcast(word * 32 + lowest_bit(free), lowest_bit(lanes));
    }
  }

 private:
  __device__ static unsigned lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

  __device__ std::uint32_t load(unsigned word) const {
    if (word < near_words_) return near_[word];
    const volatile std::uint32_t* far = far_;  // a copy in the L1 cache could be stale
    return word * 32 < degree_ ? far[word - near_words_] : 0;
  }

  std::uint32_t* near_;
  std::uint32_t* far_;
  unsigned near_words_;
  Vertex degree_;
};

}  // namespace ksweep::graph::coloring
