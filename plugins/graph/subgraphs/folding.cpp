#include "folding.hpp"

#include <algorithm>
#include <optional>

#include "passes.hpp"

namespace ksweep::graph::subgraphs {
namespace {

// By vertex or by arc. With no values, all are 1.
template <class Number>
struct Weights {
  Array<Number> values;

  bool is_plain() const { return values.empty(); }
  Number operator[](EdgeIndex i) const { return values.empty() ? 1 : values[i]; }
};

// The weight of the walks from a root to each vertex.
template <class Number>
class Walks {
 public:
  explicit Walks(const Scene& scene)
      : scene_(scene), sums_(scene.vertex_count, 0), ends_(scene.vertex_count + size_t{1}) {}

  void start(Vertex root) {
    clear();
    sums_[root] = 1;
    ends_[end_count_++] = root;
  }

  // One step further than `shorter`, to vertices from `least` on.
  void extend(const Walks& shorter, Vertex least, const Weights<Number>& of_end,
              const Weights<Number>& of_arc) {
    clear();
    if (of_arc.is_plain()) {
      add_steps(shorter, least, of_end, [](EdgeIndex) { return 1; });
    } else {
      add_steps(shorter, least, of_end, [&](EdgeIndex arc) { return of_arc.values[arc]; });
    }
  }

  // Pairs of walks with one end.
  Number meet(const Walks& other, const Weights<Number>& of_end) const {
    Number sum = 0;
    for (const Vertex end : ends()) sum += sums_[end] * other.sums_[end] * of_end[end];
    return sum;
  }

 private:
  std::span<const Vertex> ends() const { return {ends_.data(), end_count_}; }

  void clear() {
    for (const Vertex end : ends()) sums_[end] = 0;
    end_count_ = 0;
  }

  // Nothing that is added is 0, so a sum of 0 marks a vertex that is not yet an end.
  template <class ArcWeight>
  void add_steps(const Walks& shorter, Vertex least, const Weights<Number>& of_end,
                 ArcWeight of_arc) {
    const Vertex* targets = scene_.targets;
    Number* sums = sums_.data();
    Vertex* ends = ends_.data();
    size_t count = 0;
    for (const Vertex from : shorter.ends()) {
      const Number sum = shorter.sums_[from] * of_end[from];
      const EdgeIndex first = scene_.offsets[from];
      for (EdgeIndex end = scene_.offsets[from + 1]; end > first && targets[end - 1] >= least;
           --end) {
        const EdgeIndex arc = end - 1;
        const Number term = sum * of_arc(arc);
        if (term == 0) continue;
        ends[count] = targets[arc];
        count += sums[targets[arc]] == 0;
        sums[targets[arc]] += term;
      }
    }
    end_count_ = count;
  }

  const Scene& scene_;
  std::vector<Number> sums_;
  std::vector<Vertex> ends_;
  size_t end_count_ = 0;
};

template <class Number>
class Folder {
 public:
  Folder(const Scene& scene, const Pattern& pattern) : scene_(scene), rest_(pattern) {}

  Wide count() {
    unsigned last = 0;
    while (const std::optional<unsigned> p = next_to_fold(rest_)) {
      last = first_of(rest_.neighbours[*p]);
      size_of(rest_.neighbours[*p]) == 1 ? fold_leaf(*p) : fold_tip(*p);
      rest_.isolate(*p);
      of_vertex_[*p] = {};
      for (unsigned q = 0; q < rest_.size; ++q) {
        of_arc_[*p][q] = {};
        of_arc_[q][*p] = {};
      }
    }
    if (rest_.edge_count() == rest_.size) return count_closed_walks(rest_.size);
    if (rest_.edge_count() != 0) return count_weighted_cycles(last);
    return sum_over_vertices(scene_, [&] { return [&](Vertex v) { return of_vertex_[last][v]; }; });
  }

 private:
  void fold_leaf(unsigned leaf) {
    const unsigned stem = first_of(rest_.neighbours[leaf]);
    of_vertex_[stem].values.resize(scene_.vertex_count, 1);
    sum_over_vertices(scene_, [&] {
      return [&](Vertex v) {
        Number sum = 0;
        for (EdgeIndex arc = scene_.offsets[v]; arc < scene_.offsets[v + 1]; ++arc) {
          sum += of_arc_[stem][leaf][arc] * of_vertex_[leaf][scene_.targets[arc]];
        }
        of_vertex_[stem].values[v] *= sum;
        return 0;
      };
    });
  }

  // Each edge is weighed at its earlier end, which marks its list and reads the other's shorter
  // one.
  void fold_tip(unsigned tip) {
    const unsigned a = first_of(rest_.neighbours[tip]);
    const unsigned b = last_of(rest_.neighbours[tip]);
    const Weights<Number>& from_a = of_arc_[a][tip];
    const Weights<Number>& from_b = of_arc_[b][tip];
    const bool is_plain = from_a.is_plain() && from_b.is_plain() && of_vertex_[tip].is_plain();
    if (triangles_.empty()) triangles_ = count_edge_triangles(scene_);
    of_arc_[a][b].values.resize(scene_.arc_count, 1);
    of_arc_[b][a].values.resize(scene_.arc_count, 1);
    sum_over_vertices(scene_, [&] {
      return [&, places =
                     std::vector<Vertex>(is_plain ? 0 : scene_.vertex_count, 0)](Vertex v) mutable {
        const VertexList around = scene_.neighbours(v).first(is_plain ? 0 : scene_.degree(v));
        for (Vertex i = 0; i < around.size; ++i) places[around[i]] = i + 1;
        for (EdgeIndex arc = scene_.first_later_arc(v); arc < scene_.offsets[v + 1]; ++arc) {
          Vertex left = is_plain ? 0 : triangles_[arc];
          Number with_a_here = is_plain ? triangles_[arc] : 0;
          Number with_b_here = with_a_here;
          for (EdgeIndex far = scene_.offsets[scene_.targets[arc]]; left != 0; ++far) {
            const Vertex image = scene_.targets[far];
            if (places[image] == 0) continue;
            const EdgeIndex near = scene_.offsets[v] + places[image] - 1;
            with_a_here += from_a[near] * from_b[far] * of_vertex_[tip][image];
            with_b_here += from_b[near] * from_a[far] * of_vertex_[tip][image];
            --left;
          }
          of_arc_[a][b].values[arc] *= with_a_here;
          of_arc_[b][a].values[scene_.reverse(arc)] *= with_a_here;
          of_arc_[b][a].values[arc] *= with_b_here;
          of_arc_[a][b].values[scene_.reverse(arc)] *= with_b_here;
        }
        for (const Vertex other : around) places[other] = 0;
        return 0;
      };
    });
  }

  Wide count_closed_walks(unsigned length) const {
    return sum_over_vertices(scene_, [&] {
      return
          [&, walks = std::vector((length + 3) / 2, Walks<Number>(scene_))](Vertex root) mutable {
            walks[0].start(root);
            for (size_t i = 1; i < walks.size(); ++i)
              walks[i].extend(walks[i - 1], root + 1, {}, {});
            Number loops[most_vertices + 1] = {};
            for (unsigned steps = 2; steps <= length; ++steps) {
              if (steps + 1 != length)
                loops[steps] = walks[steps / 2].meet(walks[steps - steps / 2], {});
            }
            return closed_walks_from(loops, length);
          };
    });
  }

  // Each of the cycle's vertices is in turn the first to have the earliest image. Two walks leave
  // it, one each way round, and meet.
  Wide count_weighted_cycles(unsigned any) const {
    const std::vector<unsigned> cycle = cycle_through(rest_, any);
    const unsigned length = cycle.size();
    return sum_over_vertices(scene_, [&] {
      return [&, walks = std::vector(4, Walks<Number>(scene_))](Vertex root) mutable {
        const Weights<Number> plain;
        const auto walk = [&](Walks<Number>* two, unsigned place, unsigned turn,
                              unsigned steps) -> auto& {
          two[0].start(root);
          for (unsigned step = 0, at = place; step < steps; ++step) {
            const unsigned next = (at + turn) % length;
            two[1 - step % 2].extend(two[step % 2], next < place ? root + 1 : root,
                                     step == 0 ? plain : of_vertex_[cycle[at]],
                                     of_arc_[cycle[at]][cycle[next]]);
            at = next;
          }
          return two[steps % 2];
        };
        Number sum = 0;
        for (unsigned place = 0; place < length; ++place) {
          const auto& one_way = walk(&walks[0], place, 1, length / 2);
          const auto& other_way = walk(&walks[2], place, length - 1, length - length / 2);
          sum += of_vertex_[cycle[place]][root] *
                 one_way.meet(other_way, of_vertex_[cycle[(place + length / 2) % length]]);
        }
        return sum;
      };
    });
  }

  const Scene& scene_;
  Pattern rest_;
  ArcTriangles triangles_;
  Weights<Number> of_vertex_[most_vertices];
  Weights<Number> of_arc_[most_vertices]
                         [most_vertices];  // [a][b]: by the arc from a's image to b's
};

}  // namespace

std::optional<unsigned> next_to_fold(const Pattern& pattern) {
  std::optional<unsigned> tip;
  for (unsigned p = 0; p < pattern.size; ++p) {
    const Mask around = pattern.neighbours[p];
    if (size_of(around) == 1) return p;
    if (size_of(around) == 2 && pattern.has_edge(first_of(around), last_of(around))) tip = p;
  }
  return tip;
}

std::vector<unsigned> cycle_through(const Pattern& rest, unsigned start) {
  std::vector<unsigned> cycle = {start};
  for (Mask seen = only(start); (rest.neighbours[cycle.back()] & ~seen) != 0;
       seen |= only(cycle.back())) {
    cycle.push_back(first_of(rest.neighbours[cycle.back()] & ~seen));
  }
  return cycle;
}

bool can_fold(Pattern pattern) {
  while (const std::optional<unsigned> p = next_to_fold(pattern)) pattern.isolate(*p);
  return std::ranges::all_of(pattern.neighbours, [](Mask around) { return size_of(around) <= 2; });
}

double most_maps(const Csr& graph, unsigned size) {
  double sum = 0;
  for (Vertex v = 0; v < graph.vertex_count; ++v) {
    double maps = 1;
    for (unsigned leaf = 1; leaf < size; ++leaf) maps *= graph.degree(v);
    sum += maps;
  }
  return sum;
}

Wide count_maps_by_folding(const Scene& scene, const Pattern& pattern) {
  // Every partial sum counts the maps of a connected part of the pattern, so none wraps.
  if (most_maps(scene, pattern.size) < 0x1p63) return Folder<std::uint64_t>(scene, pattern).count();
  return Folder<Wide>(scene, pattern).count();
}

}  // namespace ksweep::graph::subgraphs
