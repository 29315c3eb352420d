// One-to-one maps are a signed sum of the homomorphisms of the pattern's quotients (Lovász; see
// Curticapean, Dell and Marx, 2017), and homomorphisms can be counted without listing them.
#include "reference.hpp"

#include <algorithm>
#include <map>

namespace ksweep::graph::subgraphs {
namespace {

// Larger induced patterns would take hundreds of terms.
constexpr unsigned most_vertices_by_sums = 5;

using Terms = std::map<Pattern, std::int64_t>;

// Puts vertex `next` and those after it into groups, in every way that leaves no edge inside one.
void add_quotients(const Pattern& pattern, unsigned next, std::vector<Mask> groups,
                   std::int64_t factor, Terms& terms) {
  if (next == pattern.size) {
    Pattern quotient{static_cast<unsigned>(groups.size())};
    for (unsigned a = 0; a < quotient.size; ++a) {
      for (unsigned b = 0; b < quotient.size; ++b) {
        for (unsigned v = 0; v < pattern.size; ++v) {
          if (holds(groups[a], v) && (pattern.neighbours[v] & groups[b]) != 0) {
            quotient.add_edge(a, b);
          }
        }
      }
    }
    terms[quotient.canonical()] += factor;
    return;
  }
  for (Mask& group : groups) {
    if ((pattern.neighbours[next] & group) != 0) continue;
    const std::int64_t members = size_of(group);
    group ^= only(next);
    add_quotients(pattern, next + 1, groups, -members * factor, terms);
    group ^= only(next);
  }
  groups.push_back(only(next));
  add_quotients(pattern, next + 1, groups, factor, terms);
}

// "No edge here" is "anything here" less "an edge here".
Terms without_other_edges(const Pattern& pattern) {
  Terms terms = {{pattern, 1}};
  for (unsigned a = 0; a < pattern.size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (pattern.has_edge(a, b)) continue;
      for (const auto& [sparser, factor] : Terms(terms)) {
        Pattern denser = sparser;
        denser.add_edge(a, b);
        terms[denser] = -factor;
      }
    }
  }
  return terms;
}

}  // namespace

std::uint64_t reference_count(const Graph& graph, const Pattern& pattern, bool is_induced) {
  if (is_induced && pattern.size > most_vertices_by_sums && !pattern.is_clique()) {
    return count_induced_copies(pruned(graph, {least_density(pattern).degree, 0}), pattern);
  }
  std::map<Density, Terms> groups;
  for (const auto& [whole, factor] :
       is_induced ? without_other_edges(pattern) : Terms{{pattern, 1}}) {
    add_quotients(whole, 0, {}, factor, groups[least_density(whole)]);
  }
  Residue maps = 0;
  for (const auto& [density, terms] : groups) {
    const Graph usable = pruned(graph, density);
    for (const auto& [quotient, factor] : terms) {
      if (factor != 0) maps += static_cast<Residue>(factor) * count_homomorphisms(usable, quotient);
    }
  }
  return std::min<Residue>(maps / pattern.automorphisms().size(), UINT64_MAX);
}

}  // namespace ksweep::graph::subgraphs
