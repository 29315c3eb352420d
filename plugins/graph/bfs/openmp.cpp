// Direction-optimising search (see direction.hpp). An unseen vertex's neighbour that has been seen
// must be in the frontier, so a pull needs only the bitmap of unseen vertices, before and after.
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <ksweep/graph/bit_matrix.hpp>
#include <vector>

#include "direction.hpp"

namespace ksweep::graph::bfs {
namespace {

constexpr EdgeIndex arcs_worth_threads = 2048;
constexpr EdgeIndex thin_arcs_per_thread = 4096;

// One thread's part of a level, in a cache line of its own.
struct alignas(64) Share {
  EdgeIndex arcs = 0;
};

EdgeIndex total_of(std::span<const Share> level) {
  EdgeIndex total = 0;
  for (const Share& share : level) total += share.arcs;
  return total;
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  Graph turned;
  const Graph& in_arcs;
  Array<Vertex> leads;  // none for a single search, which would not repay them
  Array<Vertex> queue;
  Array<Word> has_arcs, unseen, unseen_before;

  Prepared(const Graph& graph, Vertex candidates)
      : turned(graph.is_directed() ? graph.transposed() : Graph()),
        in_arcs(graph.is_directed() ? turned : graph),
        leads(candidates > 1 ? graph.vertex_count() : 0),
        queue(graph.vertex_count()),
        has_arcs((graph.vertex_count() + 63) / 64),
        unseen(has_arcs.size()),
        unseen_before(has_arcs.size()) {
    const Csr lists = view(in_arcs);
#pragma omp parallel for schedule(dynamic, 64)
    for (Vertex word = 0; word < has_arcs.size(); ++word) {
      const Vertex end = std::min(word * 64 + 64, graph.vertex_count());
      Word bits = 0;
      for (Vertex v = word * 64; v < end; ++v) bits |= Word{lists.degree(v) != 0} << v % 64;
      has_arcs[word] = bits;
      if (leads.empty()) continue;
      for_each_bit(word, bits, [&](Vertex v) { leads[v] = lead_of(lists, v, candidates); });
    }
  }
};

class Search {
 public:
  Search(const Graph& graph, std::span<Visit> visits, Prepared& prepared)
      : graph_(graph), visits_(visits), prepared_(prepared) {}

  void run(Vertex source) {
#pragma omp parallel for if (visits_.size() > 1 << 16)
    for (Visit& visit : visits_) visit = {none, none};
    std::ranges::fill(prepared_.unseen, ~Word{0});
    prepared_.unseen[source / 64] ^= bit_of(source);
    visits_[source] = {source, 0};
    prepared_.queue[queued_++] = source;
    for (EdgeIndex arcs = graph_.degree(source); arcs > 0;) {
      const std::span<const Vertex> frontier(&prepared_.queue[taken_], queued_ - taken_);
      taken_ = queued_;
      if (arcs < arcs_worth_threads) {
        arcs = push_alone(frontier);
      } else if (starts_pulling(arcs, graph_.neighbour_array().size())) {
        arcs = pull_levels();
      } else {
        arcs = push_together(frontier, arcs);
      }
    }
  }

 private:
  // Each of the three returns the number of arcs out of the frontier that it has queued.

  EdgeIndex push_alone(std::span<const Vertex> frontier) {
    ++depth_;
    EdgeIndex arcs = 0;
    for (const Vertex parent : frontier) {
      for (const Vertex v : graph_.neighbours(parent)) {
        if ((prepared_.unseen[v / 64] & bit_of(v)) == 0) continue;
        prepared_.unseen[v / 64] ^= bit_of(v);
        prepared_.queue[queued_++] = v;
        visits_[v] = {parent, depth_};
        arcs += graph_.degree(v);
      }
    }
    return arcs;
  }

  // While the levels are thin and evenly spread, each thread goes on from what it found itself.
  // That takes one barrier a level, and keeps a thread's part of the front in its cache.
  EdgeIndex push_together(std::span<const Vertex> frontier, EdgeIndex arcs) {
    std::vector<Share> shares(2 * static_cast<std::size_t>(omp_get_max_threads()));
#pragma omp parallel
    {
      const std::size_t threads = omp_get_num_threads();
      std::vector<Vertex> found, own;
      Vertex depth = depth_ + 1;
      deal_arcs(frontier, arcs, [&](Vertex parent, Vertex v) { claim({parent, depth}, v, found); });
      for (;; ++depth) {
        // Two sets take turns, so that none is written while it is read.
        const auto level = std::span(shares).subspan(depth % 2 * threads, threads);
        level[omp_get_thread_num()].arcs = arcs_out_of(found);
#pragma omp barrier
        if (const EdgeIndex total = total_of(level); !goes_on_apart(level, total)) {
#pragma omp master
          {
            arcs = total;
            depth_ = depth;
          }
          break;
        }
        own.swap(found);
        found.clear();
        for (const Vertex parent : own) {
          for (const Vertex v : graph_.neighbours(parent)) claim({parent, depth + 1}, v, found);
        }
      }
      enqueue(found);
    }
    return arcs;
  }

  bool goes_on_apart(std::span<const Share> level, EdgeIndex total) const {
    const EdgeIndex most = std::ranges::max(level, {}, &Share::arcs).arcs;
    return total >= arcs_worth_threads && most <= thin_arcs_per_thread &&
           most * level.size() <= 2 * total &&
           !starts_pulling(total, graph_.neighbour_array().size());
  }

  // Every thread of a parallel region calls it.
  template <class Each>
  void deal_arcs(std::span<const Vertex> frontier, EdgeIndex arcs, Each each) const {
    const std::size_t threads = omp_get_num_threads();
    if (frontier.size() <= 256 && arcs / frontier.size() > 1024) {  // hubs, whose lists are shared
      for (const Vertex parent : frontier) {
#pragma omp for schedule(dynamic, 1024) nowait
        for (const Vertex v : graph_.neighbours(parent)) each(parent, v);
      }
      return;
    }
    const auto chunk = static_cast<int>(std::min<std::size_t>(frontier.size() / threads / 8, 63));
    const bool is_thin = arcs <= thin_arcs_per_thread * threads;
    omp_set_schedule(is_thin ? omp_sched_static : omp_sched_dynamic, is_thin ? 0 : chunk + 1);
#pragma omp for schedule(runtime) nowait
    for (const Vertex parent : frontier) {
      for (const Vertex v : graph_.neighbours(parent)) each(parent, v);
    }
  }

  void claim(Visit visit, Vertex v, std::vector<Vertex>& found) {
    const std::atomic_ref word(prepared_.unseen[v / 64]);
    if ((word.load(std::memory_order_relaxed) & bit_of(v)) == 0) return;
    if ((word.fetch_and(~bit_of(v), std::memory_order_relaxed) & bit_of(v)) == 0) return;
    __builtin_prefetch(&graph_.offset_array()[v]);
    found.push_back(v);
    visits_[v] = visit;
  }

  EdgeIndex arcs_out_of(const std::vector<Vertex>& vertices) const {
    EdgeIndex arcs = 0;
    for (const Vertex v : vertices) {
      __builtin_prefetch(graph_.neighbours(v).data());
      arcs += graph_.degree(v);
    }
    return arcs;
  }

  EdgeIndex pull_levels() {
    while (pull_level()) {
    }
    EdgeIndex arcs = 0;
#pragma omp parallel reduction(+ : arcs)
    {
      std::vector<Vertex> found;
#pragma omp for nowait
      for (Vertex word = 0; word < prepared_.unseen.size(); ++word) {
        for_each_bit(word, prepared_.unseen_before[word] ^ prepared_.unseen[word], [&](Vertex v) {
          found.push_back(v);
          arcs += graph_.degree(v);
        });
      }
      enqueue(found);
    }
    return arcs;
  }

  // Returns whether the next level should pull too.
  bool pull_level() {
    ++depth_;
    prepared_.unseen.swap(prepared_.unseen_before);
    EdgeIndex found = 0;
    EdgeIndex left = 0;
#pragma omp parallel for schedule(dynamic, 128) reduction(+ : found, left)
    for (Vertex word = 0; word < prepared_.unseen.size(); ++word) {
      const Word wanted = prepared_.unseen_before[word] & prepared_.has_arcs[word];
      const Word bits = pull_word(word, wanted);
      prepared_.unseen[word] = prepared_.unseen_before[word] ^ bits;
      found += std::popcount(bits);
      left += std::popcount(wanted ^ bits);
    }
    return keeps_pulling(found, left, graph_.vertex_count());
  }

  // Trying all the leads first gives the lists that are needed time to arrive.
  Word pull_word(Vertex word, Word wanted) {
    const auto is_seen = [unseen = prepared_.unseen_before.data()](Vertex v) {
      return (unseen[v / 64] & bit_of(v)) == 0;
    };
    Word found = 0;
    Word undecided = 0;
    const auto adopt = [&](Vertex parent, Vertex v) {
      visits_[v] = {parent, depth_};
      found |= bit_of(v);
    };
    for_each_bit(word, wanted, [&](Vertex v) {
      const Vertex lead = prepared_.leads.empty() ? none : prepared_.leads[v];
      if (lead != none && is_seen(lead & ~has_others)) {
        adopt(lead & ~has_others, v);
      } else if (lead >= has_others) {  // as `none` is
        undecided |= bit_of(v);
        __builtin_prefetch(prepared_.in_arcs.neighbours(v).data());
      }
    });
    for_each_bit(word, undecided, [&](Vertex v) {
      const auto list = prepared_.in_arcs.neighbours(v);
      const auto parent = std::ranges::find_if(list, is_seen);
      if (parent != list.end()) adopt(*parent, v);
    });
    return found;
  }

  void enqueue(const std::vector<Vertex>& found) {
    const Vertex place = std::atomic_ref(queued_).fetch_add(found.size());
    std::ranges::copy(found, prepared_.queue.begin() + place);
  }

  const Graph& graph_;
  std::span<Visit> visits_;
  Prepared& prepared_;
  Vertex depth_ = 0;
  Vertex taken_ = 0, queued_ = 0;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        prepared_(
            run.shared<Prepared>(problem.graph, lead_candidates(run.reuse() * starts_.size()))) {}

  void operator()(Problem& problem, Run& /*run*/) const {
    const Graph& graph = problem.graph;
    for (const Start& start : starts_) {
      Search(graph, problem.visits.host.subspan(start.offset, graph.vertex_count()), prepared_)
          .run(start.source);
    }
  }

 private:
  std::vector<Start> starts_;
  Prepared& prepared_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "top-down or bottom-up, whichever suits each level"});
}

}  // namespace ksweep::graph::bfs
