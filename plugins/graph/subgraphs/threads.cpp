#include "threads.hpp"

#include <omp.h>

#include <atomic>
#include <ksweep/graph/simd.hpp>
#include <map>

namespace ksweep::graph::subgraphs {
namespace {

// Keeps the matches of the earliest tasks, so that any number of threads finds the same ones.
class FirstMatches {
 public:
  explicit FirstMatches(size_t room) : room_(room) {}

  bool is_useless(EdgeIndex task) const {
    return task > last_useful_.load(std::memory_order_relaxed);
  }

  void add(EdgeIndex task, std::vector<Vertex> matches) {
    if (matches.empty()) return;
#pragma omp critical
    {
      held_ += matches.size();
      by_task_[task] = std::move(matches);
      while (held_ - by_task_.rbegin()->second.size() >= room_) {
        held_ -= by_task_.rbegin()->second.size();
        by_task_.erase(std::prev(by_task_.end()));
      }
      if (held_ >= room_) last_useful_ = by_task_.rbegin()->first;
    }
  }

  // Returns how many vertices it wrote.
  size_t write(Vertex* out) const {
    size_t written = 0;
    for (const auto& [task, matches] : by_task_) {
      const size_t count = std::min(matches.size(), room_ - written);
      std::copy_n(matches.begin(), count, out + written);
      written += count;
    }
    return written;
  }

 private:
  size_t room_;  // in vertices
  size_t held_ = 0;
  std::map<EdgeIndex, std::vector<Vertex>> by_task_;
  std::atomic<EdgeIndex> last_useful_ = ~EdgeIndex{0};
};

}  // namespace

Hubs::Hubs(const Csr& ranked) {
  const size_t words = words_for(ranked.vertex_count);
  const size_t most = (size_t{32} << 20) / std::max<size_t>(words, 1);  // 256 MB
  while (count < std::min<size_t>(ranked.vertex_count, most) &&
         ranked.degree(count) > std::max(ranked.vertex_count / 256, 8U)) {
    ++count;
  }
  rows.resize(count * words);
#pragma omp parallel for schedule(dynamic, 16)
  for (Vertex hub = 0; hub < count; ++hub) {
    Word* row = rows.data() + hub * words;
    std::fill_n(row, words, 0);
    for (const Vertex v : ranked.neighbours(hub)) row[v / word_bits] |= bit_of(v);
  }
}

ThreadedSearch::ThreadedSearch(const Plan& plan, const RankedLists& graph, const Hubs& hubs)
    : plan_(plan), graph_(graph) {
  for (int thread = 0; thread < omp_get_max_threads(); ++thread) {
    searchers_.emplace_back(plan_, hubs.beside(graph));
  }
}

// Calls work(search, first arc, end arc) until it returns false. The first arcs, which are the
// hubs', have the most work, and go one at a time.
template <class Work>
void ThreadedSearch::share_arcs(Work work) {
  std::atomic<EdgeIndex> next = 0;
#pragma omp parallel
  {
    Search& search = searchers_[omp_get_thread_num()].search;
    for (EdgeIndex first = 0;;) {
      const EdgeIndex size = std::min<EdgeIndex>(first / (256 * searchers_.size()) + 1, 512);
      first = next.fetch_add(size, std::memory_order_relaxed);
      if (first >= graph_.arc_count) break;
      if (!work(search, first, std::min(first + size, graph_.arc_count))) break;
    }
  }
}

Tally ThreadedSearch::count() {
  const Simd simd = simd_level();
  struct alignas(64) Total {
    Tally value = 0;
  };
  std::vector<Total> totals(searchers_.size());
  share_arcs([&](Search& search, EdgeIndex first, EdgeIndex end) {
    Tally& total = totals[omp_get_thread_num()].value;
    with_simd(simd, [&]<class Sets>(Sets) {
      const auto add = [&] { total = std::min(total + search.count_rest(), largest_tally); };
      search.explore<Sets>(first, end, add, [] { return false; });
    });
    return true;
  });
  Tally sum = 0;
  for (const Total& total : totals) sum += total.value;
  return sum / plan_.repeats;
}

size_t ThreadedSearch::find(std::span<Vertex> out) {
  FirstMatches kept(out.size());
  share_arcs([&](Search& search, EdgeIndex first, EdgeIndex end) {
    std::vector<Vertex> matches;
    const auto add = [&] {
      const size_t start = matches.size();
      matches.resize(start + plan_.size);
      for (unsigned level = 0; level < plan_.size; ++level) {
        matches[start + plan_.levels[level].vertex] = graph_.originals[search.match_at(level)];
      }
    };
    search.explore<PortableSets>(
        first, end, add, [&] { return matches.size() == out.size() || kept.is_useless(first); });
    kept.add(first, std::move(matches));
    return !kept.is_useless(end);
  });
  return kept.write(out.data()) / plan_.size;
}

}  // namespace ksweep::graph::subgraphs
