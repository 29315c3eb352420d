#include "ksweep/graph/adjacency_table.hpp"

namespace ksweep::graph {

void AdjacencyTable::tabulate(Vertex root, std::span<const Vertex> neighbours) {
  vertices_.clear();
  for (const Vertex v : heavier_.neighbours(root)) {
    column_[v] = static_cast<Vertex>(vertices_.size());
    vertices_.push_back(v);
  }
  columns_ = heavier_.degree(root);
  for (const Vertex v : neighbours) {
    if (column_[v] == none) vertices_.push_back(v);
  }

  cells_.assign(vertices_.size() * columns_, 0);
  for (size_t row = 0; row < vertices_.size(); ++row) {
    for (const Vertex other : heavier_.neighbours(vertices_[row])) {
      const size_t column = column_[other];
      if (column == none) continue;
      cells_[row * columns_ + column] = 1;
      if (row < columns_) cells_[column * columns_ + row] = 1;
    }
  }
  for (const Vertex v : heavier_.neighbours(root)) column_[v] = none;
}

}  // namespace ksweep::graph
