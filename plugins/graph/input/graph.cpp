#include "ksweep/graph/graph.hpp"

#include <algorithm>
#include <tuple>

#include "build.hpp"

namespace ksweep::graph {

Graph::Graph(Array<EdgeIndex> offsets, Array<Vertex> neighbours, Array<Weight> weights,
             bool directed)
    : offsets_(offsets), neighbours_(neighbours), weights_(weights), directed_(directed) {
  // Moving a vector leaves its elements where they are.
  storage_ = std::make_shared<std::tuple<Array<EdgeIndex>, Array<Vertex>, Array<Weight>>>(
      std::move(offsets), std::move(neighbours), std::move(weights));
}

Graph Graph::view_of(std::span<const EdgeIndex> offsets, std::span<const Vertex> neighbours,
                     std::span<const Weight> weights, bool directed) {
  Graph view;
  view.offsets_ = offsets;
  view.neighbours_ = neighbours;
  view.weights_ = weights;
  view.directed_ = directed;
  return view;
}

bool Graph::operator==(const Graph& other) const {
  return directed_ == other.directed_ && std::ranges::equal(offsets_, other.offsets_) &&
         std::ranges::equal(neighbours_, other.neighbours_) &&
         std::ranges::equal(weights_, other.weights_);
}

Graph Graph::from_edges(Vertex vertex_count, const std::vector<Edge>& edges) {
  EdgeSink sink(false);
  for (const auto [from, to] : edges) {
    if (std::max(from, to) >= vertex_count) throw InputError("an edge ends past the last vertex");
    sink.add(from, to, 1);
  }
  std::vector<EdgeBatch> batches;
  sink.move_to(batches);
  return build_graph(std::move(batches), vertex_count, false);
}

Vertex Graph::max_degree() const {
  Vertex highest = 0;
#pragma omp parallel for reduction(max : highest) if (vertex_count() > 1 << 18)
  for (Vertex v = 0; v < vertex_count(); ++v) highest = std::max(highest, degree(v));
  return highest;
}

Graph Graph::transposed() const {
  if (!directed_) return *this;
  EdgeCollector collector(!weights_.empty());
  parallel_ranges(vertex_count(), [&](Vertex begin, Vertex end) {
    EdgeSink& sink = collector.sink();
    for (Vertex v = begin; v < end; ++v) {
      for (EdgeIndex i = offsets_[v]; i < offsets_[v + 1]; ++i) {
        sink.add(neighbours_[i], v, weights_.empty() ? 1 : weights_[i]);
      }
    }
  });
  return build_graph(collector.take(), vertex_count(), true);
}

}  // namespace ksweep::graph
