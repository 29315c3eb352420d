// The bitset variant's method for small k.
#pragma once

#include "cliques.hpp"
#include "ksweep/graph/bit_matrix.hpp"
#include "ksweep/graph/degree_order.cuh"
#include "ksweep/graph/edge_test.cuh"
#include "ksweep/graph/lower_lists.cuh"
#include "ksweep/graph/scratch.hpp"

namespace ksweep::graph::cliques {

// A clique is found from its last vertex, the root. The root's columns are its lower list.
struct Roots {
  LowerLists lists;
  bool is_measured = true;  // or else `lists` holds only bounds
  EdgeTest edge_test{};
  unsigned k;
  Vertex most_light_columns = most_for_eight;

  // Orients the graph only if the runs will repay it.
  Roots(Run& run, const Graph& graph, unsigned k);
};

// The roots whose rows are a word each. A thread takes a row, or all the rows of a tiny root.
class LightListing {
 public:
  LightListing(Run& run, const Roots& roots);
  void operator()(Run& run, Answer* answer) const;

 private:
  Roots roots_;
  Scratch<Word>& rows_;
};

// A block's work: every `parts`th row of a root's matrix.
struct alignas(8) Share {
  Vertex root;
  std::uint16_t part, parts;
};

// Where a block keeps its matrix: in shared memory if it fits, or else in its piece of `overflow`.
struct MatrixRoom {
  std::size_t shared_words = 0;
  Vertex members_per_warp = 0;  // listing_tiles.cuh's lists, which follow the shared words
  std::size_t overflow_words = 0;
  Word* overflow = nullptr;
};

// The other roots, which only an oriented graph has.
class HeavyListing {
 public:
  HeavyListing(Run& run, const Roots& roots);
  void operator()(Run& run, Answer* answer) const;

 private:
  void (*kernel_)(EdgeTest, const Share*, std::size_t, MatrixRoom, std::uint64_t*, Answer*);
  EdgeTest edge_test_;
  DeviceArray<Share> shares_;  // if there are none, each of the first roots is one
  std::size_t share_count_;
  MatrixRoom room_;
  Launch launch_;
  Scratch<Word>& overflow_;
  DeviceArray<std::uint64_t> claimed_;
};

}  // namespace ksweep::graph::cliques
