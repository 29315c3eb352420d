#include "formula.hpp"

#include <algorithm>
#include <map>

#include "folding.hpp"

namespace ksweep::graph::subgraphs {
namespace {

constexpr unsigned most_census_vertices = 5;

// Tells apart all connected patterns of up to five vertices, and cliques.
std::array<unsigned, most_vertices> signature(const Pattern& pattern) {
  std::array<unsigned, most_vertices> marks{};
  for (unsigned v = 0; v < pattern.size; ++v) {
    marks[v] = size_of(pattern.neighbours[v]);
    for (unsigned other = 0; other < pattern.size; ++other) {
      if (!pattern.has_edge(v, other)) continue;
      marks[v] += 8 * size_of(pattern.neighbours[v] & pattern.neighbours[other]);
    }
  }
  std::ranges::sort(marks);
  return marks;
}

Motif motif_of(const Pattern& pattern) {
  static const auto motifs = [] {
    std::map<std::array<unsigned, most_vertices>, Motif> made;
    for (size_t i = 0; i < motif_names.size(); ++i) {
      made[signature(read_pattern(motif_names[i]).pattern)] = static_cast<Motif>(i);
    }
    return made;
  }();
  return motifs.at(signature(pattern));
}

// Inclusion and exclusion over the edges that an induced copy must not have.
Formula induced_formula(const Pattern& pattern) {
  std::vector<std::pair<unsigned, unsigned>> absent;
  for (unsigned a = 0; a < pattern.size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (!pattern.has_edge(a, b)) absent.emplace_back(a, b);
    }
  }
  std::map<Motif, std::pair<Pattern, std::int64_t>> ways;
  for (Mask added = 0; added < only(absent.size()); ++added) {
    Pattern denser = pattern;
    for (unsigned i = 0; i < absent.size(); ++i) {
      if (holds(added, i)) denser.add_edge(absent[i].first, absent[i].second);
    }
    auto& [example, count] = ways[motif_of(denser)];
    example = denser;
    count += size_of(added) % 2 == 0 ? 1 : -1;
  }
  Formula formula;
  formula.divisor = std::ssize(pattern.automorphisms());
  for (const auto& [motif, way] : ways) {
    formula.terms.push_back({motif, way.second * std::ssize(way.first.automorphisms())});
  }
  return formula;
}

// The maps that keep all vertices apart are all maps, less those that do so for each smaller
// pattern in which some vertices coincide.
class FoldedFormula {
 public:
  explicit FoldedFormula(const Pattern& pattern) {
    add_maps_apart(pattern, 1);
    formula.divisor = std::ssize(pattern.automorphisms());
    for (const auto& [motif, way] : small_) {
      if (way.second != 0)
        formula.terms.push_back({motif, way.second * std::ssize(way.first.automorphisms())});
    }
  }

  Formula formula;

 private:
  void add_maps_apart(const Pattern& pattern, std::int64_t factor) {
    if (pattern.size > most_census_vertices) {
      formula.folded[pattern.canonical()] += factor;
      add_merged(pattern, {}, 0, {}, -factor);
      return;
    }
    auto& [example, count] = small_[motif_of(pattern)];
    example = pattern;
    count += factor;
  }

  // The vertices before `next` have become `places` in `merged`.
  void add_merged(const Pattern& pattern, const Pattern& merged, unsigned next, Order places,
                  std::int64_t factor) {
    if (next >= std::min(pattern.size, most_vertices)) {
      if (merged.size < pattern.size) add_maps_apart(merged, factor);
      return;
    }
    for (places[next] = 0; places[next] <= merged.size; ++places[next]) {
      Pattern grown = merged;
      grown.size = std::max(merged.size, places[next] + 1U);
      for (unsigned v = 0; v < next; ++v) {
        if (pattern.has_edge(v, next)) grown.add_edge(places[v], places[next]);
      }
      if (!grown.has_edge(places[next], places[next]))
        add_merged(pattern, grown, next + 1, places, factor);
    }
  }

  std::map<Motif, std::pair<Pattern, std::int64_t>> small_;
};

std::optional<Formula> folded_formula(const Pattern& pattern) {
  if (!can_fold(pattern)) return std::nullopt;
  Formula formula = FoldedFormula(pattern).formula;
  formula.least_edges = pattern.edge_count();
  if (std::ranges::all_of(formula.folded, [](const auto& term) { return can_fold(term.first); }))
    return formula;
  return std::nullopt;
}

std::optional<Formula> neighbourhood_formula(const Pattern& pattern, bool is_induced) {
  Mask centres = 0;
  for (unsigned v = 0; v < pattern.size; ++v) {
    if (size_of(pattern.neighbours[v]) == pattern.size - 1) centres |= only(v);
  }
  if (centres == 0) return std::nullopt;
  const Pattern rest = pattern.without(first_of(centres));
  std::optional<Formula> formula =
      rest.is_connected() ? find_formula(rest, is_induced) : std::nullopt;
  if (formula) {
    ++formula->depth;
    formula->divisor *= size_of(centres);
  }
  return formula;
}

std::optional<Formula> fringe_formula(const Pattern& pattern) {
  const std::optional<Mask> ends = pattern.covering_clique(2);
  if (!ends) return std::nullopt;
  const Mask near = pattern.neighbours[last_of(*ends)] & ~*ends;
  const Mask far = pattern.neighbours[first_of(*ends)] & ~*ends;
  return Formula{.fringe = Fringe{size_of(near & far), size_of(near & ~far), size_of(far & ~near)},
                 .divisor = std::ssize(pattern.automorphisms()),
                 .least_edges = pattern.edge_count()};
}

}  // namespace

std::optional<Formula> find_formula(const Pattern& pattern, bool is_induced) {
  if (pattern.size <= most_census_vertices || pattern.is_clique()) {
    Formula formula;
    formula.terms = {{motif_of(pattern), 1}};
    if (is_induced && !pattern.is_clique()) formula = induced_formula(pattern);
    formula.least_edges = pattern.edge_count();
    return formula;
  }
  if (auto formula = is_induced ? std::nullopt : fringe_formula(pattern)) return formula;
  if (auto formula = neighbourhood_formula(pattern, is_induced)) return formula;
  return is_induced ? std::nullopt : folded_formula(pattern);
}

}  // namespace ksweep::graph::subgraphs
