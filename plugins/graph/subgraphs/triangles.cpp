// Passes over the triangles. Each is found at its middle vertex, so that only the starts of short
// lists are read.
#include <algorithm>

#include "passes.hpp"

namespace ksweep::graph::subgraphs {
namespace {

// By the places of its vertices, first < middle < last, in each other's lists.
struct Triangle {
  Vertex first, middle, last;
  Vertex first_in_middle, first_in_last, middle_in_last;
};

class TriangleFinder {
 public:
  explicit TriangleFinder(const Scene& scene)
      : scene_(scene), marks_(words_for(scene.vertex_count), 0), places_(scene.vertex_count) {}

  // Calls visit(arc, start, found) for the arcs from `middle` to later vertices. Bit i of `found`
  // says whether vertex start + i of the target's list is the first of a triangle.
  template <class Visit>
  void for_each_word(Vertex middle, Visit visit) {
    const VertexList firsts = scene_.earlier(middle);
    const EdgeIndex end = scene_.offsets[middle + 1];
    if (firsts.size == 0 || scene_.first_later_arc(middle) == end) return;
    for (Vertex i = 0; i < firsts.size; ++i) {
      marks_[firsts[i] / word_bits] |= bit_of(firsts[i]);
      places_[firsts[i]] = i;
    }
    with_simd(scene_.simd, [&]<class Sets>(Sets) {
      for (EdgeIndex arc = scene_.first_later_arc(middle); arc < end; ++arc) {
        if (arc + 4 < end) __builtin_prefetch(scene_.neighbours(scene_.targets[arc + 4]).data);
        for_each_word_of_members<Sets>(marks_.data(), scene_.before_source(arc),
                                       [&](Vertex start, Word found) { visit(arc, start, found); });
      }
    });
    for (const Vertex first : firsts) marks_[first / word_bits] = 0;
  }

  template <class Visit>
  void for_each(Vertex middle, Visit visit) {
    for_each_word(middle, [&](EdgeIndex arc, Vertex start, Word found) {
      const Vertex last = scene_.targets[arc];
      const VertexList list = scene_.before_source(arc);
      for (; found != 0; found &= found - 1) {
        const Vertex i = start + lowest_bit(found);
        visit(Triangle{list[i], middle, last, places_[list[i]], i, list.size});
      }
    });
  }

  Vertex place(Vertex first) const { return places_[first]; }

 private:
  const Scene& scene_;
  std::vector<Word> marks_;
  std::vector<Vertex> places_;
};

// Adds the triangles of one middle vertex to the arcs that lead to earlier vertices.
class TriangleCrediter {
 public:
  TriangleCrediter(const Scene& scene, ArcTriangles& counts)
      : scene_(scene), counts_(counts.data()), finder_(scene) {}

  int operator()(Vertex middle) {
    own_.assign(scene_.earlier_counts[middle], 0);
    finder_.for_each_word(middle, [&](EdgeIndex arc, Vertex start, Word found) {
      if (found == 0) return;
      add(scene_.reverse(arc), count_bits(found));
      const EdgeIndex first_arc = scene_.offsets[scene_.targets[arc]] + start;
      for (; found != 0; found &= found - 1) {
        const EdgeIndex to_first = first_arc + lowest_bit(found);
        add(to_first, 1);
        ++own_[finder_.place(scene_.targets[to_first])];
      }
    });
    for (Vertex i = 0; i < own_.size(); ++i) {
      if (own_[i] != 0) add(scene_.offsets[middle] + i, own_[i]);
    }
    return 0;
  }

 private:
  void add(EdgeIndex arc, Vertex amount) const {
    if (scene_.threads == 1) {
      counts_[arc] += amount;
    } else {
      __atomic_fetch_add(counts_ + arc, amount, __ATOMIC_RELAXED);
    }
  }

  const Scene& scene_;
  Vertex* counts_;
  TriangleFinder finder_;
  std::vector<Vertex> own_;
};

}  // namespace

Wide count_triangles(const Scene& scene) {
  return sum_over_vertices(scene, [&] {
    return [finder = TriangleFinder(scene)](Vertex middle) mutable {
      std::uint64_t count = 0;
      finder.for_each_word(middle,
                           [&](EdgeIndex, Vertex, Word found) { count += count_bits(found); });
      return Wide{count};
    };
  });
}

ArcTriangles count_edge_triangles(const Scene& scene) {
  ArcTriangles counts(scene.arc_count, 0);
  sum_over_vertices(scene, [&] { return TriangleCrediter(scene, counts); });
  sum_over_vertices(scene, [&] {
    return [&](Vertex v) {
      for (EdgeIndex arc = scene.offsets[v]; arc < scene.first_later_arc(v); ++arc) {
        counts[scene.reverse(arc)] = counts[arc];
      }
      return 0;
    };
  });
  return counts;
}

CornerSums sum_over_corners(const Scene& scene, const ArcTriangles& triangles) {
  return sum_over_vertices(scene, [&] {
    return [&, finder = TriangleFinder(scene)](Vertex middle) mutable {
      CornerSums sums;
      finder.for_each(middle, [&](const Triangle& found) {
        const auto corner = [&](Vertex at, Vertex facing, Vertex place) {
          return Corner{scene.degree(at), triangles[scene.offsets[facing] + place]};
        };
        sums += terms_at_triangle(corner(found.first, found.last, found.middle_in_last),
                                  corner(found.middle, found.last, found.first_in_last),
                                  corner(found.last, found.middle, found.first_in_middle));
      });
      return sums;
    };
  });
}

Wide count_early_tails(const Scene& scene) {
  return sum_over_vertices(scene, [&] {
    return [&, finder = TriangleFinder(scene)](Vertex middle) mutable {
      Wide count = 0;
      finder.for_each(middle, [&](const Triangle& found) {
        count += scene.earlier_counts[found.first] + found.first_in_middle + found.first_in_last;
      });
      return count;
    };
  });
}

}  // namespace ksweep::graph::subgraphs
