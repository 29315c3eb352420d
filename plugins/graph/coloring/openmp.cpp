// Jones and Plassmann's colouring (1993), without rounds: threads take the vertices in colouring
// order, and wait only for earlier neighbours that another thread is still colouring.
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "coloring.hpp"
#include "order.hpp"

namespace ksweep::graph::coloring {
namespace {

struct Ranked {
  OrderKey key;
  Vertex vertex;
};

// One pass of a stable radix sort. Every thread of a parallel region calls it.
using Histogram = std::array<Vertex, 256>;
void sort_by_byte(const Array<Ranked>& from, Array<Ranked>& to, int shift,
                  std::vector<Histogram>& histograms) {
  Histogram& next = histograms[omp_get_thread_num()];
  next.fill(0);
#pragma omp for schedule(static)
  for (const Ranked& item : from) ++next[item.key >> shift & 255];
#pragma omp single
  for (Vertex byte = 0, place = 0; byte < 256; ++byte) {
    for (int thread = 0; thread < omp_get_num_threads(); ++thread) {
      place += std::exchange(histograms[thread][byte], place);
    }
  }
#pragma omp for schedule(static)
  for (const Ranked& item : from) to[next[item.key >> shift & 255]++] = item;
}

// One thread's means to colour vertices.
class Painter {
 public:
  Painter(const Graph& graph, std::span<const Ranked> order, std::span<std::uint32_t> states)
      : graph_(graph), order_(order), states_(states) {}

  void color(Vertex place) {
    prefetch_after(place);
    const Vertex v = order_[place].vertex;
    const Vertex degree = graph_.degree(v);
    is_taken_.assign(degree + std::size_t{2}, 0);
    // The last entry takes whatever is not a colour in question, which saves a branch.
    const auto note = [&](Vertex other) {
      const std::uint32_t state = std::atomic_ref(states_[other]).load(std::memory_order_relaxed);
      is_taken_[std::min(state, degree + 1)] = 1;
      return state - uncolored >= place;
    };
    awaited_.clear();
    for (const Vertex other : graph_.neighbours(v)) {
      if (!note(other)) awaited_.push_back(other);
    }
    for (const Vertex other : awaited_) {
      while (!note(other)) std::this_thread::yield();
    }
    const auto color = static_cast<Color>(std::ranges::find(is_taken_, 0) - is_taken_.begin());
    std::atomic_ref(states_[v]).store(color, std::memory_order_relaxed);
  }

 private:
  // The order is scattered over memory, and a short list would be three cache misses in a row.
  // Unless it is inlined, GCC drops the call as having no effect.
  [[gnu::always_inline]] void prefetch_after(Vertex place) const {
    constexpr std::size_t lead = 4;
    if (place + 3 * lead >= order_.size()) return;
    __builtin_prefetch(&graph_.offset_array()[order_[place + 3 * lead].vertex]);
    __builtin_prefetch(graph_.neighbours(order_[place + 2 * lead].vertex).data());
    const std::span<const Vertex> soon = graph_.neighbours(order_[place + lead].vertex);
    if (soon.size() > 16) return;
    for (const Vertex other : soon) __builtin_prefetch(&states_[other]);
  }

  const Graph& graph_;
  std::span<const Ranked> order_;
  std::span<std::uint32_t> states_;
  std::vector<std::uint16_t> is_taken_;  // not bytes, which the compiler must assume alias anything
  std::vector<Vertex> awaited_;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : order_(problem.graph.vertex_count()), spare_(order_.size()), histograms_(run.threads()) {}

  void operator()(Problem& problem, Run& /*run*/) {
#pragma omp parallel
    {
      rank(problem);
      // Vertices of high degree depend on one another, so they are dealt one at a time.
      const auto is_long = [](const Ranked& item) { return item.key <= order_key(0, 256); };
      const Vertex long_end = std::ranges::partition_point(order_, is_long) - order_.begin();
      Painter painter(problem.graph, order_, problem.colors.host);
#pragma omp for schedule(monotonic : dynamic, 1) nowait
      for (Vertex place = 0; place < long_end; ++place) painter.color(place);
#pragma omp for schedule(monotonic : dynamic, 256)
      for (Vertex place = long_end; place < problem.graph.vertex_count(); ++place) {
        painter.color(place);
      }
    }
  }

 private:
  void rank(Problem& problem) {
    const Graph& graph = problem.graph;
#pragma omp for schedule(static)
    for (Vertex v = 0; v < graph.vertex_count(); ++v)
      order_[v] = {order_key(v, graph.degree(v)), v};
    for (const int shift : {0, 16}) {
      sort_by_byte(order_, spare_, shift, histograms_);
      sort_by_byte(spare_, order_, shift + 8, histograms_);
    }
#pragma omp for schedule(static)
    for (Vertex place = 0; place < graph.vertex_count(); ++place) {
      problem.colors.host[order_[place].vertex] = uncolored | place;
    }
  }

  Array<Ranked> order_, spare_;
  std::vector<Histogram> histograms_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp",
                     {.help = "by falling degree; a vertex waits only for its neighbours"});
}

}  // namespace ksweep::graph::coloring
