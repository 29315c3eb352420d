// For references: the edges within one vertex's neighbourhood, a byte for each pair.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

class AdjacencyTable {
 public:
  using List = std::vector<Vertex>;

  // `heavier` is from heavier_neighbours().
  explicit AdjacencyTable(const Graph& heavier)
      : heavier_(heavier), column_(heavier.vertex_count(), none) {}

  // Numbers the root's heavier neighbours from zero, and then the rest of `neighbours`. Edges among
  // that rest are left out.
  void tabulate(Vertex root, std::span<const Vertex> neighbours = {});

  Vertex columns() const { return columns_; }
  bool are_adjacent(Vertex row, Vertex column) const {
    return cells_[size_t{row} * columns_ + column] != 0;
  }

  size_t count_neighbours(Vertex row, std::span<const Vertex> columns) const {
    size_t count = 0;
    for (const Vertex column : columns) count += are_adjacent(row, column);
    return count;
  }

  void keep_neighbours(Vertex column, std::span<const Vertex> rows, List& kept) const {
    kept.resize(rows.size());
    size_t count = 0;
    for (const Vertex row : rows) {
      kept[count] = row;
      count += are_adjacent(row, column);
    }
    kept.resize(count);
  }

 private:
  static constexpr Vertex none = ~Vertex{0};

  const Graph& heavier_;
  List column_;  // of each vertex of the graph
  List vertices_;
  Vertex columns_ = 0;
  std::vector<std::uint8_t> cells_;
};

}  // namespace ksweep::graph
