#include "ranking.cuh"

namespace ksweep::graph::coloring {

Order Ranking::rank(Run& run, const Csr& graph, std::uint32_t* states) const {
  OrderKey* keys = sorter_.keys();
  Vertex* vertices = sorter_.vertices();
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex v) {
    keys[v] = order_key(v, graph.degree(v));
    vertices[v] = v;
  });
  sorter_.sort(run);
  const Order order{sorter_.sorted_keys(), sorter_.sorted_vertices()};
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex place) {
    states[order.vertices[place]] = uncolored | place;
  });
  return order;
}

}  // namespace ksweep::graph::coloring
