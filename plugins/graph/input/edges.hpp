// Edges on their way from a reader or generator to the builder.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ksweep/graph/load.hpp"
#include "parallel.hpp"

namespace ksweep::graph {

struct EdgeBatch {
  Array<Edge> edges;
  Array<Weight> weights;  // in step with the edges, or empty
};

inline uint64_t count_edges(const std::vector<EdgeBatch>& batches) {
  uint64_t count = 0;
  for (const EdgeBatch& batch : batches) count += batch.edges.size();
  return count;
}

// One thread's edges, in batches of one huge page, so that nothing is copied as they grow.
class EdgeSink {
 public:
  static constexpr size_t batch_size = 1 << 18;

  explicit EdgeSink(bool weighted) : weighted_(weighted) {}

  void add(Vertex from, Vertex to, Weight weight) {
    if (open_.edges.size() == batch_size) start_batch();
    open_.edges.push_back({from, to});
    if (weighted_) open_.weights.push_back(weight);
  }

  void move_to(std::vector<EdgeBatch>& batches) {
    for (EdgeBatch& batch : full_) batches.push_back(std::move(batch));
    if (!open_.edges.empty()) batches.push_back(std::move(open_));
  }

 private:
  void start_batch() {
    full_.push_back(std::exchange(open_, {}));
    open_.edges.reserve(batch_size);
    if (weighted_) open_.weights.reserve(batch_size);
  }

  bool weighted_;
  EdgeBatch open_;
  std::vector<EdgeBatch> full_;
};

class EdgeCollector {
 public:
  explicit EdgeCollector(bool weighted) : sinks_(EdgeSink(weighted)) {}

  // The calling thread's, inside a parallel_for.
  EdgeSink& sink() { return sinks_.mine(); }

  // In no particular order.
  std::vector<EdgeBatch> take() {
    std::vector<EdgeBatch> batches;
    sinks_.for_each([&](EdgeSink& sink) { sink.move_to(batches); });
    return batches;
  }

 private:
  PerThread<EdgeSink> sinks_;
};

// A graph as its input gives it, with loops and repeats.
struct RawGraph {
  std::vector<EdgeBatch> batches;
  VertexNames names;
  LoadReport report;
  bool undirected = false;  // by the input's own word
  bool has_arcs = false;    // the same
  bool has_weights = false;
  bool lists_both_ends = false;  // the format gives each edge twice, which is then no repeat
  std::optional<Graph> clean;    // in place of the batches, if the input needs no building
};

}  // namespace ksweep::graph
