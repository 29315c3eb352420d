// Passes over wedges, which are paths of two edges. A cycle is counted at its earliest vertex, so
// a hub's list is read only for the few hubs before it.
#include <algorithm>

#include "passes.hpp"

namespace ksweep::graph::subgraphs {
namespace {

// How many wedges lead from one vertex to each other one.
class Wedges {
 public:
  explicit Wedges(const Scene& scene)
      : scene_(scene), counts_(scene.vertex_count, 0), ends_(scene.vertex_count + size_t{1}) {}

  // Those whose middle and end come after `start`. Calls visit(first arc, second arc) for each.
  template <class Visit>
  void count_later(Vertex start, Visit visit) {
    clear();
    const EdgeIndex end = scene_.offsets[start + 1];
    for (EdgeIndex arc = scene_.first_later_arc(start); arc < end; ++arc) {
      if (arc + 4 < end) __builtin_prefetch(scene_.targets + scene_.reverse(arc + 4));
      add(scene_.reverse(arc) + 1, scene_.offsets[scene_.targets[arc] + 1],
          [&](EdgeIndex second) { visit(arc, second); });
    }
  }
  void count_later(Vertex start) {
    count_later(start, [](EdgeIndex, EdgeIndex) {});
  }

  // Those that end before `start`, by any middle.
  void count_earlier(Vertex start) {
    clear();
    for (EdgeIndex arc = scene_.offsets[start]; arc < scene_.offsets[start + 1]; ++arc) {
      add(scene_.offsets[scene_.targets[arc]], scene_.reverse(arc), [](EdgeIndex) {});
    }
  }

  std::span<const Vertex> ends() const { return {ends_.data(), end_count_}; }
  std::uint64_t operator[](Vertex end) const { return counts_[end]; }

 private:
  template <class Visit>
  void add(EdgeIndex first, EdgeIndex last, Visit visit) {
    const Vertex* targets = scene_.targets;
    Vertex* counts = counts_.data();
    Vertex* ends = ends_.data();
    size_t end_count = end_count_;
    for (EdgeIndex arc = first; arc < last; ++arc) {
      const Vertex end = targets[arc];
      ends[end_count] = end;
      end_count += counts[end]++ == 0;
      visit(arc);
    }
    end_count_ = end_count;
  }

  void clear() {
    for (const Vertex end : ends()) counts_[end] = 0;
    end_count_ = 0;
  }

  const Scene& scene_;
  std::vector<Vertex> counts_;
  std::vector<Vertex> ends_;
  size_t end_count_ = 0;
};

// A cycle's weight is that of its two wedges, plus that of their ends.
template <class WedgeWeight, class EndsWeight>
Wide weigh_4_cycles(const Scene& scene, WedgeWeight of_wedge, EndsWeight of_ends) {
  return sum_over_vertices(scene, [&] {
    return [&, wedges = Wedges(scene),
            weights = std::vector<std::uint64_t>(scene.vertex_count, 0)](Vertex start) mutable {
      wedges.count_later(start, [&](EdgeIndex first, EdgeIndex second) {
        weights[scene.targets[second]] += of_wedge(first, second);
      });
      Wide sum = 0;
      for (const Vertex end : wedges.ends()) {
        const std::uint64_t others = wedges[end] - 1;
        sum += Wide{others} * weights[end] + Wide{others * wedges[end] / 2} * of_ends(start, end);
        weights[end] = 0;
      }
      return sum;
    };
  });
}

// Two tips with an edge among their common neighbours, and one more of those.
class DiamondWedges {
 public:
  explicit DiamondWedges(const Scene& scene)
      : scene_(scene), wedges_(scene), spare_(scene.vertex_count, 0), places_(spare_) {}

  // Those whose other tip is earlier.
  Wide operator()(Vertex tip) {
    if (scene_.degree(tip) < 3) return 0;
    find_triangles(tip);
    if (bases_.empty()) return 0;
    wedges_.count_earlier(tip);
    const auto other_tips = [&](Vertex place) {
      return scene_.before_source(scene_.offsets[tip] + place);
    };
    Wide sum = 0;
    for (size_t i = 0; i < bases_.size();) {
      const Vertex heavy = bases_[i].first;
      for (const Vertex v : other_tips(heavy)) spare_[v] = std::max<Vertex>(wedges_[v], 2) - 2;
      for (; i < bases_.size() && bases_[i].first == heavy; ++i) {
        std::uint64_t of_base = 0;
        for (const Vertex v : other_tips(bases_[i].second)) of_base += spare_[v];
        sum += of_base;
      }
      for (const Vertex v : other_tips(heavy)) spare_[v] = 0;
    }
    return sum;
  }

 private:
  void find_triangles(Vertex tip) {
    const VertexList list = scene_.neighbours(tip);
    bases_.clear();
    for (Vertex light = 0; light < list.size; ++light) {
      for (const Vertex v : scene_.earlier(list[light])) {
        if (places_[v] != 0) bases_.emplace_back(places_[v] - 1, light);
      }
      places_[list[light]] = light + 1;
    }
    for (const Vertex v : list) places_[v] = 0;
    std::ranges::sort(bases_);
  }

  const Scene& scene_;
  Wedges wedges_;
  std::vector<Vertex> spare_;   // common neighbours of the two tips, besides the base's ends
  std::vector<Vertex> places_;  // 1 + the place in the tip's list
  std::vector<std::pair<Vertex, Vertex>> bases_;  // the edges opposite the tip, by places
};

}  // namespace

Wide count_4_cycles(const Scene& scene) {
  return sum_over_vertices(scene, [&] {
    return [wedges = Wedges(scene)](Vertex start) mutable {
      wedges.count_later(start);
      Wide twice = 0;
      for (const Vertex end : wedges.ends()) twice += wedges[end] * (wedges[end] - 1);
      return twice / 2;
    };
  });
}

Wide sum_triangles_on_4_cycles(const Scene& scene, const ArcTriangles& triangles) {
  return weigh_4_cycles(
      scene,
      [&](EdgeIndex first, EdgeIndex second) { return triangles[first] + triangles[second]; },
      [](Vertex, Vertex) { return 0; });
}

Wide sum_edges_at_4_cycles(const Scene& scene) {
  // An end with one edge is in no cycle, so what is added for it counts zero times.
  return weigh_4_cycles(
      scene, [&](EdgeIndex first, EdgeIndex) { return scene.degree(scene.targets[first]) - 2; },
      [&](Vertex start, Vertex end) { return scene.degree(start) + scene.degree(end) - 4; });
}

// Two wedges from the earliest vertex, and an edge between their ends. Where the wedges share their
// middle, that is a tailed triangle.
Wide count_5_cycles(const Scene& scene) {
  const Wide walks = sum_over_vertices(scene, [&] {
    return [&, wedges = Wedges(scene)](Vertex start) mutable {
      wedges.count_later(start);
      Wide sum = 0;
      for (const Vertex end : wedges.ends()) {
        std::uint64_t reaching = 0;
        for (const Vertex other : scene.earlier(end).from(start + 1)) reaching += wedges[other];
        sum += Wide{reaching} * wedges[end];
      }
      // One wedge's end must not be the other's middle. Where each one's is, the walk is taken off
      // twice; that is a triangle, and both its middles give half of it back.
      std::uint64_t triangle_middles = 0;
      for (EdgeIndex arc = scene.first_later_arc(start); arc < scene.offsets[start + 1]; ++arc) {
        const Vertex middle = scene.targets[arc];
        sum -= wedges[middle] * (scene.degree(middle) - scene.mirrors[arc] - 1);
        triangle_middles += wedges[middle];
      }
      return sum + triangle_middles / 2;
    };
  });
  return walks - count_early_tails(scene);
}

Wide count_k23(const Scene& scene) {
  return sum_over_vertices(scene, [&] {
    return [&, wedges = Wedges(scene)](Vertex start) mutable {
      Wide sixfold = 0;
      if (scene.degree(start) < 3) return sixfold;
      wedges.count_earlier(start);
      for (const Vertex end : wedges.ends()) {
        if (const std::uint64_t n = wedges[end]; n > 2) sixfold += Wide{n * (n - 1)} * (n - 2);
      }
      return sixfold / 6;
    };
  });
}

Wide count_diamond_wedges(const Scene& scene) {
  return sum_over_vertices(scene, [&] { return DiamondWedges(scene); });
}

}  // namespace ksweep::graph::subgraphs
