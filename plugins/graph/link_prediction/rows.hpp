// One vertex's search for links that beat the worst one kept so far. These work in memory that the
// caller gives, and hand links to a `sink`, which has threshold() and offer(link).
#pragma once

#include <cstdint>

#include "measure.hpp"

namespace ksweep::graph::link_prediction {

// For the measures that need a common neighbour: follows the wedges from a vertex to later ones.
//
// The longest lists are set aside, as long as their weight alone could not beat the threshold. They
// are searched only for partners that the others have brought close to it (MaxScore: Turtle and
// Flood, 1995).
struct WedgeRow {
  static constexpr unsigned most_aside = 64;

  Csr graph;
  Scorer scorer;
  std::uint64_t* common;  // for each vertex; all 0 between calls
  Vertex* reached;        // room for one more than the vertices
  std::uint8_t* slots;  // for each vertex: 1 + its place among those set aside; all 0 between calls

  template <class Sink>
  void search(Vertex a, Sink& sink) const {
    const VertexList middles = graph.neighbours(a);
    std::uint64_t all = middles.size;
    if (scorer.weight.by_degree != nullptr) {
      all = 0;
      for (const Vertex middle : middles) all += scorer.weight(graph.degree(middle));
    }
    if (all == 0 || !could_win(a, all, sink.threshold())) return;
    const Aside aside = set_aside(a, sink.threshold());
    for (unsigned i = 0; i < aside.count; ++i) slots[aside.middles[i]] = i + 1;

    Vertex count = 0;
    for (const Vertex middle : middles) {
      if (slots[middle] != 0) continue;
      const std::uint64_t weight = scorer.weight(graph.degree(middle));
      for (const Vertex b : graph.neighbours(middle).from(a + 1)) {
        reached[count] = b;
        count += common[b] == 0;
        common[b] += weight;
      }
    }
    for (const Vertex neighbour : middles) common[neighbour] = 0;

    const std::uint64_t least = count < least_filtered ? 0 : least_to_win(a, all, sink.threshold());
    for (Vertex i = 0; i < count; ++i) {
      const Vertex b = reached[i];
      const std::uint64_t found = common[b];
      common[b] = 0;
      if (found != 0 && found + aside.weight >= least) complete(a, b, found, aside, sink);
    }
    for (unsigned i = 0; i < aside.count; ++i) slots[aside.middles[i]] = 0;
  }

 private:
  struct Aside {
    Vertex middles[most_aside];             // the longest list first
    std::uint64_t by_slot[most_aside + 1];  // their weights, after a 0
    unsigned count = 0;
    std::uint64_t weight = 0;
  };

  // A shorter list is read sooner than it is searched.
  static constexpr Vertex least_aside_degree = 64;
  // A binary search costs about as much as reading this many vertices.
  static constexpr Vertex search_cost = 48;
  // Fewer partners are scored sooner than a filter for them is found.
  static constexpr Vertex least_filtered = 32;

  bool is_shorter(Vertex v, Vertex w) const { return graph.degree(v) < graph.degree(w); }

  bool could_win(Vertex a, std::uint64_t weight, const Link& threshold) const {
    return is_better({scorer.ceiling(weight, graph.degree(a)), a, a + 1}, threshold);
  }

  std::uint64_t least_to_win(Vertex a, std::uint64_t enough, const Link& threshold) const {
    // Within a thousandth is close enough for a filter.
    std::uint64_t low = 0;
    while (enough - low > 1 + low / 1024) {
      const std::uint64_t middle = low + (enough - low) / 2;
      (could_win(a, middle, threshold) ? enough : low) = middle;
    }
    return low + 1;
  }

  Aside set_aside(Vertex a, const Link& threshold) const {
    Aside aside;
    unsigned longest = 0;
    for (const Vertex middle : graph.neighbours(a)) {
      if (graph.degree(middle) < least_aside_degree) continue;
      if (longest == most_aside && is_shorter(middle, aside.middles[longest - 1])) continue;
      unsigned place = longest < most_aside ? longest++ : longest - 1;
      for (; place > 0 && is_shorter(aside.middles[place - 1], middle); --place) {
        aside.middles[place] = aside.middles[place - 1];
      }
      aside.middles[place] = middle;
    }
    // With a margin, or nearly every partner would have to be searched for.
    aside.by_slot[0] = 0;
    while (aside.count < longest) {
      const std::uint64_t weight = scorer.weight(graph.degree(aside.middles[aside.count]));
      if (could_win(a, 2 * (aside.weight + weight), threshold)) break;
      aside.weight += weight;
      aside.by_slot[++aside.count] = weight;
    }
    return aside;
  }

  template <class Sink>
  void complete(Vertex a, Vertex b, std::uint64_t found, const Aside& aside, Sink& sink) const {
    const VertexList around = graph.neighbours(b);
    const auto link = [&](std::uint64_t weight) {
      const bool is_count = scorer.weight.by_degree == nullptr;
      if (is_count && weight > around.size) weight = around.size;
      return Link{scorer(weight, graph.degree(a), around.size), a, b};
    };
    if (!is_better(link(found + aside.weight), sink.threshold())) return;
    if (around.size < search_cost * aside.count) {
      for (const Vertex middle : around) found += aside.by_slot[slots[middle]];
    } else {
      for (unsigned i = 0; i < aside.count; ++i) {
        if (around.contains(aside.middles[i])) found += aside.by_slot[i + 1];
      }
    }
    if (is_better(link(found), sink.threshold())) sink.offer(link(found));
  }
};

// For the measures that grow with the degrees: pairs a vertex with those of lower degree, until
// even a partner with no common neighbour would lose.
struct DegreeRow {
  Csr graph;
  Scorer scorer;
  const Vertex* order;       // by falling degree, and then by rising number
  const Vertex* class_ends;  // for each degree: where its vertices end in that order
  std::uint8_t* marks;       // for each vertex; all 0 between calls

  // Returns whether a later place could still have a link.
  template <class Sink>
  bool search(Vertex place, Sink& sink) const {
    const Vertex v = order[place];
    const VertexList around = graph.neighbours(v);
    bool is_marked = false;
    Vertex next = place + 1;
    while (next < graph.vertex_count) {
      const Vertex w = order[next];
      Link link{scorer(0, around.size, graph.degree(w)), v < w ? v : w, v < w ? w : v};
      if (link.score < sink.threshold().score) break;
      if (!is_better(link, sink.threshold())) {
        next = class_ends[graph.degree(w)];  // the rest of this degree lose the tie too
        continue;
      }
      ++next;
      if (!is_marked) mark(around, 1);
      is_marked = true;
      if (marks[w] != 0) continue;
      if (scorer.measure == Measure::total_neighbors) {
        Vertex common = 0;
        for (const Vertex other : graph.neighbours(w)) common += marks[other];
        link.score = scorer(common, around.size, graph.degree(w));
      }
      if (is_better(link, sink.threshold())) sink.offer(link);
    }
    if (is_marked) mark(around, 0);
    return next > place + 1;
  }

 private:
  void mark(VertexList list, std::uint8_t value) const {
    for (const Vertex v : list) marks[v] = value;
  }
};

}  // namespace ksweep::graph::link_prediction
