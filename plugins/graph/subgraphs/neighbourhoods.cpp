// Passes that make each vertex's neighbourhood a graph of its own: lists, or a bit matrix.
#include <numeric>
#include <utility>

#include "passes.hpp"

namespace ksweep::graph::subgraphs {
namespace {

class InnerEdges {
 public:
  explicit InnerEdges(const Scene& scene)
      : scene_(scene), marks_(words_for(scene.vertex_count), 0), places_(scene.vertex_count) {}

  // Calls visit(i, j) for each edge between list[i] and list[j], by rising i and then j < i.
  template <class Visit>
  void for_each(VertexList list, Visit visit) {
    with_simd(scene_.simd, [&]<class Sets>(Sets) {
      for (Vertex i = 0; i < list.size; ++i) {
        if (i + 4 < list.size) __builtin_prefetch(scene_.neighbours(list[i + 4]).data);
        const VertexList others = scene_.earlier(list[i]);
        for_each_word_of_members<Sets>(marks_.data(), others, [&](Vertex start, Word found) {
          for (; found != 0; found &= found - 1)
            visit(i, places_[others[start + lowest_bit(found)]]);
        });
        marks_[list[i] / word_bits] |= bit_of(list[i]);
        places_[list[i]] = i;
      }
    });
    for (const Vertex v : list) marks_[v / word_bits] = 0;
  }

 private:
  const Scene& scene_;
  std::vector<Word> marks_;
  std::vector<Vertex> places_;
};

// Its vertices keep their order, so no earlier list is longer than in the whole graph.
class Neighbourhood {
 public:
  explicit Neighbourhood(const Scene& scene) : scene_(scene), inner_(scene) {}

  size_t find_edges(Vertex centre) {
    size_ = scene_.degree(centre);
    edges_.clear();
    inner_.for_each(scene_.neighbours(centre),
                    [&](Vertex i, Vertex j) { edges_.push_back({i, j}); });
    return edges_.size();
  }

  Scene make_lists() {
    earlier_counts_.assign(size_, 0);
    filled_.assign(size_, 0);
    offsets_.assign(size_ + size_t{1}, 0);
    for (const auto [later, earlier] : edges_) {
      ++earlier_counts_[later];
      ++offsets_[later + 1];
      ++offsets_[earlier + 1];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    targets_.resize(offsets_.back());
    mirrors_.resize(offsets_.back());
    for (const auto [later, earlier] : edges_) {
      const Vertex in_later = filled_[later]++;
      const Vertex in_earlier = filled_[earlier]++;
      targets_[offsets_[later] + in_later] = earlier;
      mirrors_[offsets_[later] + in_later] = in_earlier;
      targets_[offsets_[earlier] + in_earlier] = later;
      mirrors_[offsets_[earlier] + in_earlier] = in_later;
    }
    const Csr lists{offsets_.data(), targets_.data(), size_, offsets_.back()};
    return {{lists, earlier_counts_.data(), mirrors_.data()}, 1, scene_.simd};
  }

 private:
  const Scene& scene_;
  InnerEdges inner_;
  Vertex size_ = 0;
  std::vector<Edge> edges_;
  std::vector<EdgeIndex> offsets_;
  std::vector<Vertex> targets_, earlier_counts_, mirrors_, filled_;
};

// The cliques of `size` vertices in `set`. The narrower sets are written after it.
template <unsigned size>
std::uint64_t count_within(const BitMatrix& lower, Word* set, unsigned words) {
  std::uint64_t count = 0;
  Word* narrowed = set + words;
  for (unsigned last = 0; last < words; ++last) {
    for (Word rest = set[last]; rest != 0; rest &= rest - 1) {
      const Word* row = lower.row(last * word_bits + lowest_bit(rest));
      if constexpr (size == 2) {
        for (unsigned w = 0; w <= last; ++w) count += count_bits(set[w] & row[w]);
      } else {
        for (unsigned w = 0; w <= last; ++w) narrowed[w] = set[w] & row[w];
        count += count_within<size - 1>(lower, narrowed, last + 1);
      }
    }
  }
  return count;
}

template <unsigned size>
Wide count_cliques_of(const Scene& scene) {
  return sum_over_vertices(scene, [&] {
    return [&, inner = InnerEdges(scene), memory = std::vector<Word>()](Vertex last) mutable {
      const VertexList list = scene.earlier(last);
      if (list.size < size - 1) return Wide{0};
      const unsigned words = words_for(list.size);
      memory.assign(size_t{list.size + size} * words, 0);
      const BitMatrix lower{memory.data(), words};
      inner.for_each(list, [&](Vertex i, Vertex j) { lower.row(i)[j / word_bits] |= bit_of(j); });
      Word* all = lower.row(list.size);
      for (Vertex i = 0; i < list.size; ++i) all[i / word_bits] |= bit_of(i);
      return Wide{
          with_simd(scene.simd, [&](auto) { return count_within<size - 1>(lower, all, words); })};
    };
  });
}

}  // namespace

Wide count_cliques(const Scene& scene, unsigned size) {
  constexpr std::array counters = {count_cliques_of<4>, count_cliques_of<5>, count_cliques_of<6>,
                                   count_cliques_of<7>};
  return counters.at(size - 4)(scene);
}

Sums sum_over_neighbourhoods(const Scene& scene, unsigned least_edges,
                             const std::function<Sums(const Scene&)>& term) {
  return sum_over_vertices(scene, [&] {
    return [&, around = Neighbourhood(scene)](Vertex centre) mutable {
      return around.find_edges(centre) < least_edges ? Sums{} : term(around.make_lists());
    };
  });
}

}  // namespace ksweep::graph::subgraphs
