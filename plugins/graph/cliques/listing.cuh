// The bitset variant's method for small k.
#pragma once

#include "cliques.hpp"
#include "ksweep/graph/bit_matrix.hpp"
#include "ksweep/graph/edge_test.cuh"
#include "ksweep/graph/scratch.hpp"

namespace ksweep::graph::cliques {

// A block's work: every `parts`th row of a root's matrix.
struct alignas(8) Share {
  Vertex root;
  std::uint16_t part, parts;
};

// Where a block keeps its matrix: in shared memory if it fits, or else in its piece of `overflow`.
struct MatrixRoom {
  std::size_t shared_words = 0;
  std::size_t overflow_words = 0;
  Word* overflow = nullptr;
};

class Listing {
 public:
  Listing(Run& run, const Csr& earlier, unsigned k);
  void operator()(Run& run, Answer* answer) const;

 private:
  void (*kernel_)(EdgeTest, const Share*, std::size_t, MatrixRoom, std::uint64_t*, Answer*);
  EdgeTest edge_test_;
  DeviceArray<Share> heavy_, light_;
  MatrixRoom room_;
  Launch launch_;
  Scratch<Word>& overflow_;
  DeviceArray<std::uint64_t> claimed_{1};
};

}  // namespace ksweep::graph::cliques
