// Threads take vertices in turn, and pool the links that beat a threshold. The threshold rises as
// the pool fills, and prunes the searches of rows.hpp.
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <ksweep/graph/degree_order.hpp>
#include <mutex>
#include <vector>

#include "link_prediction.hpp"
#include "rows.hpp"

namespace ksweep::graph::link_prediction {
namespace {

constexpr Link no_threshold{-1, 0, 0};
constexpr std::size_t batch_size = 1024;
constexpr auto by_rank = [](const Link& x, const Link& y) { return is_better(x, y); };

// Holds the best `top` links so far, and up to half as many more.
class Pool {
 public:
  explicit Pool(std::size_t top) : top_(top) { links_.reserve(top + top / 2 + batch_size); }

  void clear() {
    links_.clear();
    threshold_ = no_threshold;
  }

  // Returns the threshold.
  Link add(std::span<const Link> batch) {
    const std::scoped_lock lock(mutex_);
    for (const Link& link : batch) {
      if (is_better(link, threshold_)) links_.push_back(link);
    }
    if (links_.size() > top_ + top_ / 2) trim();
    return threshold_;
  }

  // In no order.
  std::span<Link> best() {
    if (links_.size() > top_) trim();
    return links_;
  }

 private:
  void trim() {
    std::nth_element(links_.begin(), links_.begin() + (top_ - 1), links_.end(), by_rank);
    links_.resize(top_);
    threshold_ = links_.back();
  }

  std::size_t top_;
  Array<Link> links_;
  Link threshold_ = no_threshold;
  std::mutex mutex_;
};

// One thread's way to the pool. Its threshold may lag, which only lets more links through.
class Sink {
 public:
  explicit Sink(Pool& pool) : pool_(pool) {}

  const Link& threshold() const { return threshold_; }
  void offer(const Link& link) {
    batch_[count_++] = link;
    if (count_ == batch_size) flush();
  }
  void flush() {
    if (count_ != 0) threshold_ = pool_.add({batch_, std::exchange(count_, 0)});
  }

 private:
  Pool& pool_;
  Link threshold_ = no_threshold;
  Link batch_[batch_size];
  std::size_t count_ = 0;
};

// Halves are split off around their median, and sorted as tasks.
void sort_in_tasks(std::span<Link> links, int threads) {
  if (threads == 1 || links.size() < 1 << 14) {
    std::ranges::sort(links, by_rank);
    return;
  }
  const std::size_t half = links.size() / 2;
  std::nth_element(links.begin(), links.begin() + half, links.end(), by_rank);
#pragma omp task
  sort_in_tasks(links.first(half), threads / 2);
  sort_in_tasks(links.subspan(half), threads - threads / 2);
}

// `links` begins with all `scored` pairs that have a common neighbour. The first others follow.
void fill_with_zeros(const Csr& graph, std::span<Link> links, std::size_t scored) {
  const auto pair_of = [](const Link& link) { return std::pair(link.a, link.b); };
  std::ranges::sort(links.first(scored), {}, pair_of);
  std::size_t passed = 0;
  std::size_t count = scored;
  for (Vertex a = 0; count < links.size(); ++a) {
    const VertexList later = graph.neighbours(a).from(a);
    const Vertex* neighbour = later.begin();
    for (Vertex b = a + 1; b < graph.vertex_count && count < links.size(); ++b) {
      if (neighbour != later.end() && *neighbour == b) {
        ++neighbour;
      } else if (passed < scored && pair_of(links[passed]) == std::pair(a, b)) {
        ++passed;
      } else {
        links[count++] = {0, a, b};
      }
    }
  }
}

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : scorer_(problem.scorer(run)), pool_(problem.links.size()), memories_(run.threads()) {
    const Vertex count = problem.known.vertex_count();
    for (Memory& memory : memories_) {
      memory.marks.assign(count, 0);
      if (grows_with_degrees(scorer_.measure)) continue;
      memory.common.assign(count, 0);
      memory.reached.resize(count + size_t{1});
    }
  }

  void operator()(Problem& problem, Run& run) {
    const std::span<Link> links = problem.links.host;
    if (links.empty()) return;
    pool_.clear();
    if (grows_with_degrees(scorer_.measure)) {
      search_by_degree(problem.known);
    } else {
      search_wedges(view(problem.known));
    }
    const std::span<Link> best = pool_.best();
    std::ranges::copy(best, links.begin());
    if (best.size() < links.size()) fill_with_zeros(view(problem.known), links, best.size());
#pragma omp parallel
#pragma omp single
    sort_in_tasks(links.first(best.size()), run.threads());
  }

 private:
  struct Memory {
    Array<std::uint64_t> common;
    Array<Vertex> reached;
    Array<std::uint8_t> marks;
  };

  // By rising number, so that a vertex loses every tie with the links already found.
  void search_wedges(const Csr& graph) {
#pragma omp parallel
    {
      Memory& memory = memories_[omp_get_thread_num()];
      const WedgeRow row{graph, scorer_, memory.common.data(), memory.reached.data(),
                         memory.marks.data()};
      Sink sink(pool_);
#pragma omp for schedule(dynamic) nowait
      for (Vertex first = 0; first < graph.vertex_count; first += 32) {
        for (Vertex a = first; a < std::min(first + 32, graph.vertex_count); ++a)
          row.search(a, sink);
        sink.flush();
      }
    }
  }

  void search_by_degree(const Graph& graph) {
    const Array<Vertex> places = places_by_degree(graph);
    Array<Vertex> order(places.size());
    Array<Vertex> class_ends(graph.max_degree() + size_t{1}, 0);
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      order[places[v]] = v;
      class_ends[graph.degree(v)] = places[v] + 1;
    }
    std::atomic<Vertex> next = 0;
#pragma omp parallel
    {
      const DegreeRow row{view(graph), scorer_, order.data(), class_ends.data(),
                          memories_[omp_get_thread_num()].marks.data()};
      Sink sink(pool_);
      for (Vertex place = next++; place < order.size() && row.search(place, sink); place = next++) {
        sink.flush();
      }
    }
  }

  Scorer scorer_;
  Pool pool_;
  std::vector<Memory> memories_;  // one for each thread
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp",
                     {.help = "follows wedges, or falling degrees, under a rising threshold"});
}

}  // namespace ksweep::graph::link_prediction
