// A simple graph in compressed sparse row (CSR) form.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ksweep/graph/array.hpp"

namespace ksweep::graph {

using Vertex = uint32_t;     // from 0 to vertex_count() - 1
using EdgeIndex = uint64_t;  // a place in the neighbour array
using Weight = double;

// Leaves the top bit of a Vertex free for marks, and lets every graph be written as .sg.
inline constexpr Vertex max_vertex_count = 0x7fffffff;

struct Edge {
  Vertex from, to;
};

// No loops, no repeated edges, and each neighbour list in rising order. An undirected edge is in
// the lists of both its ends. A graph is directed or weighted only if it was asked to be.
class Graph {
 public:
  Graph() = default;
  // Takes arrays that already keep the rules above.
  Graph(Array<EdgeIndex> offsets, Array<Vertex> neighbours, Array<Weight> weights = {},
        bool directed = false);
  // The same as a view, of arrays that outlive it.
  static Graph view_of(std::span<const EdgeIndex> offsets, std::span<const Vertex> neighbours,
                       std::span<const Weight> weights, bool directed);

  // An undirected graph. Loops and repeats are dropped; an end past vertex_count is an InputError.
  static Graph from_edges(Vertex vertex_count, const std::vector<Edge>& edges);

  Vertex vertex_count() const { return static_cast<Vertex>(offsets_.size() - 1); }
  // An undirected edge counts once.
  EdgeIndex edge_count() const { return directed_ ? neighbours_.size() : neighbours_.size() / 2; }
  bool is_directed() const { return directed_; }

  Vertex degree(Vertex v) const { return static_cast<Vertex>(offsets_[v + 1] - offsets_[v]); }
  Vertex max_degree() const;
  std::span<const Vertex> neighbours(Vertex v) const {
    return {neighbours_.data() + offsets_[v], degree(v)};
  }
  // In step with neighbours(v). Only for a graph that was loaded with weights.
  std::span<const Weight> weights(Vertex v) const {
    return {weights_.data() + offsets_[v], degree(v)};
  }

  // The raw arrays: v's list runs from offset_array()[v] up to offset_array()[v + 1].
  std::span<const EdgeIndex> offset_array() const { return offsets_; }
  std::span<const Vertex> neighbour_array() const { return neighbours_; }
  std::span<const Weight> weight_array() const { return weights_; }  // empty without weights

  // The graph with every arc turned round: its lists are the in-neighbours.
  Graph transposed() const;

  // The same lists, which must be symmetric, as those of an undirected graph.
  Graph as_undirected() const {
    Graph same = *this;
    same.directed_ = false;
    return same;
  }

  bool operator==(const Graph& other) const;

 private:
  static constexpr EdgeIndex no_lists[] = {0};

  std::shared_ptr<const void> storage_;  // copies share it, since nothing changes a graph
  std::span<const EdgeIndex> offsets_ = no_lists;
  std::span<const Vertex> neighbours_;
  std::span<const Weight> weights_;
  bool directed_ = false;
};

}  // namespace ksweep::graph
