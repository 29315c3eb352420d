// Triangles on the CPU. Each triangle u > v > w is counted at its middle vertex: mark v's earlier
// neighbours, and look up the part before v of every list that holds v. That reads each pair of a
// list once. The marking is Chiba and Nishizeki's (1985).
#include <omp.h>

#include <algorithm>
#include <vector>

#include "ksweep/graph/orient.hpp"
#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

class MiddleVertex {
 public:
  MiddleVertex(Problem& problem, Run& run)
      : MiddleVertex(split_neighbours(run, problem.graph), run.threads()) {}

  void operator()(Problem& problem, Run& /*run*/) {
    // The vertices with most work come first, so a thread takes every `hands`th one.
    const Vertex hands = std::min<Vertex>(earlier_.vertex_count / 8 + 1, marks_.size() * 64);
    constexpr Vertex run_length = 8;
    std::uint64_t count = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : count)
    for (Vertex hand = 0; hand < hands; ++hand) {
      std::uint8_t* marked = marks_[omp_get_thread_num()].data();
      for (Vertex first = hand * run_length; first < earlier_.vertex_count;
           first += hands * run_length) {
        const Vertex end = std::min(first + run_length, earlier_.vertex_count);
        for (Vertex v = first; v < end; ++v) count += count_at(v, marked);
      }
    }
    problem.count.host[0] = count;
  }

 private:
  MiddleVertex(const SplitLists& lists, int threads)
      : earlier_(lists.earlier),
        later_(lists.later),
        marks_(threads, std::vector<std::uint8_t>(earlier_.vertex_count, 0)) {}

  std::uint64_t count_at(Vertex v, std::uint8_t* marked) const {
    if (later_.degree(v) == 0 || earlier_.degree(v) == 0) return 0;
    for (const Vertex w : earlier_.neighbours(v)) marked[w] = 1;
    std::uint64_t count = 0;
    for (EdgeIndex arc = later_.offsets[v]; arc < later_.offsets[v + 1]; ++arc) {
      prefetch_after(arc);
      // The list holds v, which ends the loop.
      const Vertex* w = earlier_.neighbours(later_.targets[arc]).data;
      for (; *w != v; ++w) count += marked[*w];
    }
    for (const Vertex w : earlier_.neighbours(v)) marked[w] = 0;
    return count;
  }

  // The lists lie far apart, and finding one takes two dependent loads.
  void prefetch_after(EdgeIndex arc) const {
    if (arc + 16 >= later_.arc_count) return;
    __builtin_prefetch(earlier_.offsets + later_.targets[arc + 16]);
    const Vertex* list = earlier_.neighbours(later_.targets[arc + 6]).data;
    __builtin_prefetch(list);
    __builtin_prefetch(list + 16);
  }

  Csr earlier_, later_;
  std::vector<std::vector<std::uint8_t>> marks_;  // for each thread; all zero between vertices
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<MiddleVertex>("openmp", {.help = "marks the list of each triangle's middle vertex"});
}

}  // namespace ksweep::graph::triangles
