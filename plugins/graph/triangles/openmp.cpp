// Triangles on the CPU. Each triangle u > v > w is counted at u, whose list is marked in a bit set
// (Chiba and Nishizeki, 1985). Most v are hubs, which have a row of bits: where u's list is dense
// the two sets are intersected a line at a time, and its other vertices are looked up in the row.
// Any other v has a short list, which is looked up in u's set.
#include <omp.h>

#include <algorithm>
#include <vector>

#include "ksweep/graph/hub_rows.hpp"
#include "ksweep/graph/orient.hpp"
#include "ksweep/graph/simd.hpp"
#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

// The dense start of a list.
struct Head {
  unsigned lines = 0;
  Vertex size = 0;
};

// The head that saves most, if a line costs as much as looking up `dense_line` vertices.
Head head_of(VertexList list, Vertex dense_line) {
  Head best;
  for (Vertex i = 0; i < list.size; ++i) {
    const unsigned lines = HubRows::lines(list[i]);
    if (i + 1 - best.size >= (lines - best.lines) * dense_line) best = {lines, i + 1};
  }
  return best;
}

template <class Sets>
std::uint64_t count_at(const HubRows& hubs, Vertex u, Word* marks) {
  const VertexList list = hubs.earlier.neighbours(u);
  if (list.size < 2) return 0;
  for (const Vertex v : list) marks[v / word_bits] |= bit_of(v);
  const Head head = head_of(list, Sets::dense_line);
  std::uint64_t count = 0;
  for (Vertex i = 0; i < list.size; ++i) {
    hubs.prefetch_after(hubs.earlier.offsets[u] + i);
    const Vertex v = list[i];
    if (v < hubs.count) {
      const VertexList rest{list.data + head.size, i - std::min(i, head.size)};
      count += Sets::count_common(hubs.row(v), marks, std::min(head.lines, HubRows::lines(v)));
      count += count_members<Sets>(hubs.row(v), rest);
    } else if (i > 0) {
      count += count_members<Sets>(marks, hubs.earlier.neighbours(v));
    }
  }
  for (const Vertex v : list) marks[v / word_bits] = 0;
  return count;
}

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : hubs_(make_hub_rows(run, earlier_neighbours(run, problem.graph))),
        marks_(run.threads(),
               std::vector<Word>(HubRows::lines(hubs_.earlier.vertex_count) * line_words, 0)) {}

  void operator()(Problem& problem, Run& run) {
    // The vertices with most work come first, so a thread takes every `hands`th run of them.
    const Turn turn(run);
    const Vertex hands = std::min<Vertex>(hubs_.earlier.vertex_count / run_length + 1,
                                          marks_.size() * 64 * turn.step);
    std::uint64_t count = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : count)
    for (Vertex hand = turn.first; hand < hands; hand += turn.step) {
      count += with_simd(simd_, [&](auto sets) { return count_hand<decltype(sets)>(hand, hands); });
    }
    problem.count.host[0] = count;
    run.add_up(problem.count);
  }

 private:
  static constexpr Vertex run_length = 32;

  template <class Sets>
  std::uint64_t count_hand(Vertex hand, Vertex hands) {
    const HubRows hubs = hubs_;  // a copy can stay in registers
    const Vertex vertex_count = hubs.earlier.vertex_count;
    Word* marks = marks_[omp_get_thread_num()].data();
    std::uint64_t count = 0;
    for (Vertex first = hand * run_length; first < vertex_count; first += hands * run_length) {
      const Vertex end = std::min(first + run_length, vertex_count);
      for (Vertex u = first; u < end; ++u) count += count_at<Sets>(hubs, u, marks);
    }
    return count;
  }

  Simd simd_ = simd_level();
  HubRows hubs_;
  std::vector<std::vector<Word>> marks_;  // for each thread; empty between vertices
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp",
                     {.help = "intersects bit sets with SIMD", .splits_over_ranks = true});
}

}  // namespace ksweep::graph::triangles
