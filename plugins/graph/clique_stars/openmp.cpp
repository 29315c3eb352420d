// A thread takes a root, and makes a bit matrix of its neighbourhood. A star is then the AND of its
// clique's rows, and each of its members goes into the digest.
#include <omp.h>

#include <ksweep/graph/ranked.hpp>
#include <ksweep/graph/simd.hpp>
#include <vector>

#include "stars.hpp"

namespace ksweep::graph::clique_stars {
namespace {

// Aligned so that no two threads write to one cache line.
class alignas(64) StarFinder {
 public:
  explicit StarFinder(const RankedLists& graph)
      : graph_(graph), marks_(words_for(graph.vertex_count), 0), columns_(graph.vertex_count) {}

  template <class Sets>
  Totals find_from(Vertex root, unsigned k) {
    if (graph_.earlier_counts[root] < k - 1) return {};
    const RootMatrix matrix = fill<Sets>(root, k);
    Totals totals;
    for_each_star(matrix, k, matrix.row(matrix.rows), [&](std::uint64_t tag_sum, const Word* star) {
      std::uint64_t member_tags = 0;
      for (unsigned w = 0; w < matrix.stride; ++w) {
        totals.star_vertices += count_bits(star[w]);
        const std::uint64_t* tags = matrix.tags + w * word_bits;
        for (Word rest = star[w]; rest != 0; rest &= rest - 1)
          member_tags += tags[lowest_bit(rest)];
      }
      ++totals.count;
      totals.digest += mix(tag_sum) * member_tags;
    });
    return totals;
  }

 private:
  // An earlier neighbour has at least the root's degree, so the matrix has at most a bit an arc.
  template <class Sets>
  RootMatrix fill(Vertex root, unsigned k) {
    const VertexList around = graph_.neighbours(root);
    const Vertex rows = graph_.earlier_counts[root];
    words_.assign(std::size_t{rows + k} * words_for(around.size), 0);
    tags_.resize(around.size);
    const RootMatrix matrix{{words_.data(), words_for(around.size)},
                            rows,
                            tags_.data(),
                            tag_of(graph_.originals[root])};
    for (Vertex i = 0; i < around.size; ++i) {
      if (i + 4 < around.size) __builtin_prefetch(graph_.neighbours(around[i + 4]).data);
      const Vertex v = around[i];
      tags_[i] = tag_of(graph_.originals[v]);
      const VertexList list =
          i < rows ? graph_.earlier(v) : graph_.before_source(graph_.offsets[root] + i);
      for_each_word_of_members<Sets>(marks_.data(), list, [&](Vertex first, Word found) {
        for (; found != 0; found &= found - 1) {
          const Vertex row = columns_[list[first + lowest_bit(found)]];
          matrix.row(row)[i / word_bits] |= bit_of(i);
          if (i < rows) matrix.row(i)[row / word_bits] |= bit_of(row);
        }
      });
      if (i >= rows) continue;
      marks_[v / word_bits] |= bit_of(v);
      columns_[v] = i;
    }
    for (const Vertex v : graph_.earlier(root)) marks_[v / word_bits] = 0;
    return matrix;
  }

  RankedLists graph_;
  Array<Word> marks_;  // the root's earlier neighbours
  Array<Vertex> columns_;
  std::vector<Word> words_;  // the matrix, and then the stars
  std::vector<std::uint64_t> tags_;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : graph_(run.shared<RankedGraph>(problem.graph).lists()),
        finders_(run.threads(), StarFinder(graph_)) {}

  void operator()(Problem& problem, Run& run) {
    const unsigned k = clique_size(run);
    const unsigned parts = finders_.size() * 1024;
    Totals totals;
#pragma omp parallel
    {
      StarFinder& finder = finders_[omp_get_thread_num()];
      Totals own;
#pragma omp for schedule(dynamic) nowait
      for (unsigned part = 0; part < parts; ++part) {
        const Vertex end = graph_.start_of_part(part + 1, parts);
        with_simd(simd_, [&]<class Sets>(Sets) {
          for (Vertex root = graph_.start_of_part(part, parts); root < end; ++root) {
            own += finder.find_from<Sets>(root, k);
          }
        });
      }
#pragma omp critical
      totals += own;
    }
    problem.totals.host[0] = totals;
  }

 private:
  RankedLists graph_;
  Simd simd_ = simd_level();
  std::vector<StarFinder> finders_;  // one for each thread
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "intersects rows of each neighbourhood's bit matrix",
                                .reads_input = true});
}

}  // namespace ksweep::graph::clique_stars
