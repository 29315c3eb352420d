// What the cells of a table say about its columns, from rows that are spread over the whole file.
#pragma once

#include <cstdint>
#include <vector>

#include "readers/column_names.hpp"
#include "readers/layout.hpp"

namespace ksweep::graph {

constexpr size_t most_columns_compared = 8;

// How much two columns look like the ends of edges.
struct Likeness {
  ColumnPair pair;
  size_t shared = 0;      // names that are in both
  double share = 0;       // those, as a part of the names in either
  bool overlaps = false;  // enough of them, or there well may be in the rows not sampled
  size_t loops = 0;
  bool is_ordered = true;  // the lesser number always comes first
};

class ColumnSample {
 public:
  explicit ColumnSample(const Layout& layout);

  size_t rows() const { return cells_[0].size(); }
  Likeness likeness(ColumnPair pair) const;
  bool fits_better(const Likeness& rival, const Likeness& own) const;

  // Whether each row has a value of its own there, as a row number does.
  bool is_key(size_t column) const;
  // Whether the first two columns are 1 2, 2 3, and so on, and the second and third are neither
  // that nor a tree's vertices and their parents.
  bool is_path() const;
  bool is_star(ColumnPair pair) const;

 private:
  using Names = std::vector<uint64_t>;  // a whole number stands for itself, and a word for its hash

  const Layout& layout_;
  std::vector<Names> cells_;     // by column
  std::vector<Names> distinct_;  // the same, sorted
  bool is_whole_ = true;         // no row was left out
};

}  // namespace ksweep::graph
