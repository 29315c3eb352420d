#include "pattern.hpp"

#include <algorithm>
#include <numeric>

namespace ksweep::graph::subgraphs {

unsigned Pattern::edge_count() const {
  unsigned ends = 0;
  for (const Mask list : neighbours) ends += size_of(list);
  return ends / 2;
}

Mask Pattern::component(unsigned start, Mask within) const {
  Mask reached = only(start);
  for (Mask done = 0; done != reached;) {
    const unsigned v = first_of(reached & ~done);
    done |= only(v);
    reached |= neighbours[v] & within;
  }
  return reached;
}

std::optional<Mask> Pattern::covering_clique(unsigned count) const {
  for (Mask clique = 0; clique <= vertices(); ++clique) {
    bool fits = size_of(clique) == count;
    for (unsigned v = 0; v < size && fits; ++v) {
      const Mask inside = neighbours[v] & clique;
      fits = inside == (holds(clique, v) ? clique & ~only(v) : neighbours[v]);
    }
    if (fits) return clique;
  }
  return std::nullopt;
}

Pattern Pattern::reordered(const Order& order) const {
  Pattern result{size};
  for (unsigned a = 0; a < size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (has_edge(order[a], order[b])) result.add_edge(a, b);
    }
  }
  return result;
}

Pattern Pattern::without(unsigned vertex) const {
  Pattern result{size - 1};
  for (unsigned v = 0; v < result.size; ++v) {
    const Mask list = neighbours[v < vertex ? v : v + 1];
    result.neighbours[v] = (list & all_below(vertex)) | (list >> 1 & ~all_below(vertex));
  }
  return result;
}

Pattern Pattern::canonical() const {
  Pattern least = *this;
  for (const Order& order : all_orders(size)) least = std::min(least, reordered(order));
  return least;
}

std::vector<Order> Pattern::automorphisms() const {
  std::vector<Order> orders = all_orders(size);
  std::erase_if(orders, [&](const Order& order) { return reordered(order) != *this; });
  return orders;
}

std::vector<Order> all_orders(unsigned size) {
  Order order{};
  std::iota(order.begin(), order.end(), 0);
  std::vector<Order> orders = {order};
  while (std::next_permutation(order.begin(), order.begin() + std::min(size, most_vertices))) {
    orders.push_back(order);
  }
  return orders;
}

}  // namespace ksweep::graph::subgraphs
