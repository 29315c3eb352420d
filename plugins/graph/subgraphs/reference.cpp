// One-to-one maps are a signed sum of the homomorphisms of the pattern's quotients (Lovász; see
// Curticapean, Dell and Marx, 2017), and homomorphisms can be counted without listing them.
#include "reference.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

namespace ksweep::graph::subgraphs {
namespace {

// Larger induced patterns would take hundreds of terms.
constexpr unsigned most_vertices_by_sums = 5;

using SignedPatterns = std::map<Pattern, std::int64_t>;
using Terms = std::map<RootedPattern, std::int64_t>;

// The same for all that differ only in their numbering.
RootedPattern canonical(const RootedPattern& rooted) {
  if (rooted.before_root == 0) return {rooted.pattern.canonical()};
  std::optional<RootedPattern> least;
  for (const Order& order : all_orders(rooted.pattern.size)) {
    if (order[0] != rooted.root) continue;
    RootedPattern other{rooted.pattern.reordered(order)};
    for (unsigned v = 0; v < other.pattern.size; ++v)
      other.before_root |= holds(rooted.before_root, order[v]) ? only(v) : 0;
    least = std::min(least.value_or(other), other);
  }
  return least.value();
}

RootedPattern quotient_by(const RootedPattern& whole, const std::vector<Mask>& groups) {
  RootedPattern quotient{{static_cast<unsigned>(groups.size())}};
  for (unsigned a = 0; a < groups.size(); ++a) {
    if (holds(groups[a], whole.root)) quotient.root = a;
    if ((groups[a] & whole.before_root) != 0) quotient.before_root |= only(a);
    for (unsigned b = 0; b < groups.size(); ++b) {
      for (unsigned v = 0; v < whole.pattern.size; ++v) {
        if (holds(groups[a], v) && (whole.pattern.neighbours[v] & groups[b]) != 0)
          quotient.pattern.add_edge(a, b);
      }
    }
  }
  return quotient;
}

// Puts vertex `next` and those after it into groups, in every way that leaves no edge inside one.
void add_quotients(const RootedPattern& whole, unsigned next, std::vector<Mask> groups,
                   std::int64_t factor, Terms& terms) {
  if (next == whole.pattern.size) {
    const RootedPattern quotient = quotient_by(whole, groups);
    if (!holds(quotient.before_root, quotient.root)) terms[canonical(quotient)] += factor;
    return;
  }
  for (Mask& group : groups) {
    if ((whole.pattern.neighbours[next] & group) != 0) continue;
    const std::int64_t members = size_of(group);
    group ^= only(next);
    add_quotients(whole, next + 1, groups, -members * factor, terms);
    group ^= only(next);
  }
  groups.push_back(only(next));
  add_quotients(whole, next + 1, groups, factor, terms);
}

// "No edge here" is "anything here" less "an edge here".
SignedPatterns without_other_edges(const Pattern& pattern) {
  SignedPatterns terms = {{pattern, 1}};
  for (unsigned a = 0; a < pattern.size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (pattern.has_edge(a, b)) continue;
      for (const auto& [sparser, factor] : SignedPatterns(terms)) {
        Pattern denser = sparser;
        denser.add_edge(a, b);
        terms[denser] = -factor;
      }
    }
  }
  return terms;
}

Graph with_hubs_first(const Graph& graph) {
  std::vector<Vertex> order(graph.vertex_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Vertex v) { return graph.degree(v); });
  std::vector<Vertex> places(order.size());
  for (Vertex place = 0; const Vertex v : order) places[v] = place++;
  std::vector<Edge> edges;
  edges.reserve(graph.edge_count());
  for (const Vertex v : order) {
    for (const Vertex other : graph.neighbours(v)) {
      if (other < v) edges.push_back({places[v], places[other]});
    }
  }
  return Graph::from_edges(graph.vertex_count(), edges);
}

}  // namespace

std::uint64_t reference_count(const Graph& graph, const Pattern& pattern, bool is_induced) {
  if (is_induced && pattern.size > most_vertices_by_sums && !pattern.is_clique()) {
    return count_induced_copies(pruned(graph, {least_density(pattern).degree, 0}), pattern);
  }
  std::map<Density, Terms> groups;
  for (const auto& [whole, factor] :
       is_induced ? without_other_edges(pattern) : SignedPatterns{{pattern, 1}}) {
    const RootedPattern rooted = with_root(whole.canonical());
    add_quotients(rooted, 0, {}, factor * (1 + size_of(rooted.before_root)),
                  groups[least_density(whole)]);
  }
  Residue maps = 0;
  for (const auto& [density, terms] : groups) {
    const Graph usable = with_hubs_first(pruned(graph, density));
    for (const auto& [quotient, factor] : terms) {
      if (factor != 0) maps += static_cast<Residue>(factor) * count_homomorphisms(usable, quotient);
    }
  }
  return std::min<Residue>(maps / pattern.automorphisms().size(), UINT64_MAX);
}

}  // namespace ksweep::graph::subgraphs
