// Peeling by levels, as in PKC (Kabir and Madduri, 2017). Within a level the order of removal does
// not matter, so a thread follows up its own removals from a stack, and waits for no one.
#include <algorithm>
#include <atomic>
#include <vector>

#include "kcore.hpp"

namespace ksweep::graph::kcore {
namespace {

constexpr Vertex no_level = max_vertex_count;  // above every degree

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& /*run*/)
      : graph_(problem.graph), cores_(problem.cores.host), degrees_(graph_.vertex_count()) {}

  void operator()(Problem& /*problem*/, Run& /*run*/) {
    Vertex least = no_level;
#pragma omp parallel
    {
      std::vector<Vertex> remaining, removed;
#pragma omp for schedule(static, 256) reduction(min : least)
      for (Vertex v = 0; v < graph_.vertex_count(); ++v) {
        degrees_[v] = graph_.degree(v);
        least = std::min(least, degrees_[v]);
        remaining.push_back(v);
      }
      for (Vertex level = least; level != no_level; level = least) {
        for (const Vertex v : remaining) {
          if (degrees_[v] == level) removed.push_back(v);
        }
#pragma omp barrier
#pragma omp master
        least = no_level;
        cascade(removed, level);
#pragma omp barrier
        const Vertex own_least = retire(remaining, level);
#pragma omp critical
        least = std::min(least, own_least);
#pragma omp barrier
      }
    }
  }

 private:
  void cascade(std::vector<Vertex>& removed, Vertex level) {
    while (!removed.empty()) {
      const Vertex v = removed.back();
      removed.pop_back();
      for (const Vertex other : graph_.neighbours(v)) {
        const std::atomic_ref degree(degrees_[other]);
        if (degree.load(std::memory_order_relaxed) > level &&
            degree.fetch_sub(1, std::memory_order_relaxed) == level + 1) {
          removed.push_back(other);
        }
      }
    }
  }

  // Gives the vertices that this level removed their number; returns the others' least degree.
  Vertex retire(std::vector<Vertex>& remaining, Vertex level) {
    Vertex least = no_level;
    std::size_t kept = 0;
    for (const Vertex v : remaining) {
      if (degrees_[v] <= level) {
        cores_[v] = level;
      } else {
        least = std::min(least, degrees_[v]);
        remaining[kept++] = v;
      }
    }
    remaining.resize(kept);
    return least;
  }

  const Graph& graph_;
  std::span<Vertex> cores_;
  Array<Vertex> degrees_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "peels by levels; a thread follows up its own removals"});
}

}  // namespace ksweep::graph::kcore
