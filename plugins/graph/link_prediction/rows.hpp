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
  static constexpr unsigned most_aside = 32;

  Csr graph;
  Scorer scorer;
  std::uint64_t* common;  // for each vertex; all 0 between calls
  Vertex* reached;        // room for one more than the vertices

  template <class Sink>
  void search(Vertex a, Sink& sink) const {
    const VertexList middles = graph.neighbours(a);
    std::uint64_t all = 0;
    for (const Vertex middle : middles) all += scorer.weight(graph.degree(middle));
    if (all == 0 || !could_win(a, all, sink.threshold())) return;
    const Aside aside = set_aside(a, sink.threshold());

    Vertex count = 0;
    for (const Vertex middle : middles) {
      if (aside.count != 0 && !is_shorter(middle, aside.middles[aside.count - 1])) continue;
      const std::uint64_t weight = scorer.weight(graph.degree(middle));
      for (const Vertex b : graph.neighbours(middle).from(a + 1)) {
        reached[count] = b;
        count += common[b] == 0;
        common[b] += weight;
      }
    }
    for (const Vertex neighbour : middles) common[neighbour] = 0;

    const std::uint64_t least = least_to_win(a, all, sink.threshold());
    for (Vertex i = 0; i < count; ++i) {
      const Vertex b = reached[i];
      const std::uint64_t found = common[b];
      common[b] = 0;
      if (found != 0 && found + aside.weight >= least) complete(a, b, found, aside, sink);
    }
  }

 private:
  struct Aside {
    Vertex middles[most_aside];  // the longest list first
    unsigned count = 0;
    std::uint64_t weight = 0;
  };

  // A shorter list is read sooner than it is searched.
  static constexpr Vertex least_aside_degree = 64;

  bool is_shorter(Vertex v, Vertex w) const {
    return graph.degree(v) != graph.degree(w) ? graph.degree(v) < graph.degree(w) : v > w;
  }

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
    for (; aside.count < longest; ++aside.count) {
      const std::uint64_t more =
          aside.weight + scorer.weight(graph.degree(aside.middles[aside.count]));
      if (could_win(a, more + more / 2, threshold)) break;
      aside.weight = more;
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
    std::uint64_t most = found + aside.weight;
    if (!is_better(link(most), sink.threshold())) return;
    for (unsigned i = aside.count; i-- > 0;) {
      if (around.contains(aside.middles[i])) continue;
      most -= scorer.weight(graph.degree(aside.middles[i]));
      if (!is_better(link(most), sink.threshold())) return;
    }
    sink.offer(link(most));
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
