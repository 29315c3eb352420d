// Direction-optimising search (see direction.hpp) in one cooperative launch. Wide levels pull and
// others push. Once the front has stayed thin for a while, blocks run many levels ahead without
// waiting for each other, and correct the depths that this gets wrong.
//
// A small graph starts with a plain queue: its whole bitmap is a few cache lines, on which a wide
// level's atomics would wait for each other.
//
// In a push, the x lanes of a team share a piece of a list; other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/wavefront.cuh>
#include <optional>

#include "pull.cuh"
#include "top_down.cuh"

namespace ksweep::graph::bfs {
namespace {

constexpr Vertex thin_levels_before_running = 6;
// Blocks' shares of a front grow apart as they run, unless it has only a few arcs.
constexpr Vertex levels_ahead = 32;
constexpr Vertex levels_ahead_of_few_arcs = 256;
constexpr EdgeIndex few_arcs = 32;
// Up to this a push is quick anyway, whereas a pull may read many lists in vain.
constexpr unsigned pushed_arcs_per_thread = 16;
// A hub hands a wrong depth to much of the graph, and hands it on again with each correction. With
// hubs, only a search that has proved to be deep runs ahead, and by a fraction of its depth.
constexpr Vertex least_hub_degree = 64;
constexpr Vertex thin_levels_among_hubs = 64;
constexpr Vertex levels_per_level_ahead = 16;
// With more slices, many long lists are far from the front, and every pull reads them in vain.
constexpr EdgeIndex arcs_per_tolerated_slice = 4096;
constexpr Vertex levels_by_queue = 32;

// All blocks are on the same level, so whoever clears a vertex's bit is right.
struct InStep {
  using Label = Vertex;
  static constexpr bool weighs_all = true;
  using IsInStep = void;
  unsigned* unseen;
  Visit* visits;
  Vertex depth;

  __device__ Label label(Vertex /*v*/) const { return depth; }
  __device__ static Label offer(Label from, EdgeIndex /*arc*/) { return from + 1; }
  __device__ Label peek(Vertex v) const { return unseen[v / 32]; }
  __device__ Label lower(Vertex /*parent*/, Vertex v, Label /*offer*/) const {
    return atomicAnd(&unseen[v / 32], ~bitmap_bit(v));
  }
  __device__ static bool improves(Label word, Vertex v, Label /*offer*/) {
    return (word & bitmap_bit(v)) != 0;
  }
  __device__ void record(Vertex parent, Vertex v, Label offer) const {
    visits[v] = {parent, offer};
  }
};

// The least depth wins. It is the high half of a Visit, so its parent comes along.
struct RunningAhead {
  using Label = Vertex;
  static constexpr bool weighs_all = true;
  Visit* visits;

  __device__ Label label(Vertex v) const { return visits[v].depth; }
  __device__ static Label offer(Label from, EdgeIndex /*arc*/) { return from + 1; }
  __device__ Label peek(Vertex v) const { return label(v); }
  __device__ Label lower(Vertex parent, Vertex v, Label offer) const {
    using Packed = unsigned long long;
    assume_global(visits);
    const Packed visit = Packed{offer} << 32 | parent;
    const Packed old = atomicMin(reinterpret_cast<Packed*>(visits + v), visit);
    // Both halves are used, or the compiler waits for the atomic to reuse the low one's register.
    return old > visit ? old >> 32 : 0;
  }
  __device__ static bool improves(Label old, Vertex /*v*/, Label offer) { return offer < old; }
  __device__ static void record(Vertex /*parent*/, Vertex /*v*/, Label /*offer*/) {}
};

struct Arrays {
  Csr graph;
  Csr in_arcs;          // with no arcs, if the search is not to pull
  const Vertex* leads;  // or null
  unsigned *has_hubs, *is_deep;
  unsigned* unseen;
  Visit* visits;
};

class Search {
 public:
  __device__ Search(const Arrays& arrays, const RoundMemory::View& memory, Vertex source)
      : arrays_(arrays),
        links_(memory.links),
        rounds_(memory, source),
        front_{.least = 0, .waiting = arrays.graph.degree(source)} {}

  // The visits hold all that was found up to `depth`.
  __device__ void run_from(Vertex depth) {
    front_.least = depth;
    fall_into_step();
    run(depth);
  }

  __device__ void run(Vertex thin_levels = 0) {
    EdgeIndex arcs_left = arrays_.graph.arc_count;  // about; pulls do not count theirs
    while (!front_.is_final()) {
      thin_levels = front_.waiting <= thin_arcs() ? thin_levels + 1 : 0;
      // Where few arcs are left, so are the corrections.
      const bool is_ending = thin_levels > 0 && arcs_left <= thin_arcs() / 4;
      const bool is_deep = thin_levels > thin_levels_before_running;
      if (is_deep && !is_ending && !has_looked_for_hubs_) look_for_hubs();
      if (should_pull()) {
        pull_levels();
      } else if (is_ending || (has_hubs_ ? thin_levels > thin_levels_among_hubs : is_deep)) {
        run_ahead(has_hubs_ && !is_ending);
      } else {
        if (front_.waiting != unknown_arcs()) arcs_left -= min(front_.waiting, arcs_left);
        const InStep rule{arrays_.unseen, arrays_.visits, front_.least};
        front_ = advance(arrays_.graph, rounds_, queue_, rule, front_.least);
      }
    }
    fill_unseen();
  }

 private:
  // So few arcs take no longer to push than a single one does.
  __device__ static unsigned thin_arcs() { return threads_per_grid(); }
  // Stands for the frontier's arcs after a pull, so that the next level pushes.
  __device__ static unsigned unknown_arcs() { return 2 * thin_arcs(); }

  __device__ bool should_pull() const {
    return arrays_.in_arcs.arc_count > 0 && front_.waiting > pushed_arcs_per_thread * thin_arcs() &&
           starts_pulling(front_.waiting / (pulls_badly_ ? 8 : 1), arrays_.graph.arc_count);
  }

  __device__ void look_for_hubs() {
    bool found = false;
#pragma unroll 4
    for (const Vertex v : grid_stride(arrays_.graph.vertex_count)) {
      found |= arrays_.graph.degree(v) >= least_hub_degree;
    }
    if (__syncthreads_or(found) != 0 && thread_in_block() == 0) atomicOr(arrays_.has_hubs, 1);
    cooperative_groups::this_grid().sync();
    has_hubs_ = *arrays_.has_hubs != 0;
    has_looked_for_hubs_ = true;
  }

  __device__ void pull_levels() {
    do {
      rounds_.begin();
      const Pull pull{rounds_,           arrays_.in_arcs,  arrays_.leads,
                      rounds_.waiting(), rounds_.next(),   arrays_.unseen,
                      arrays_.visits,    front_.least + 1, !is_filled_};
      front_ = rounds_.meet(pull_level(pull));
      if (front_.slice_count > 0) front_ = rounds_.meet(pull.finish(front_.slice_count));
      pulls_badly_ = front_.slice_count > arrays_.graph.arc_count / arcs_per_tolerated_slice;
      rounds_.end();
      is_filled_ = true;
    } while (!pulls_badly_ &&
             keeps_pulling(front_.done, front_.waiting, arrays_.graph.vertex_count));
    front_.waiting = unknown_arcs();
  }

  __device__ void run_ahead(bool has_hubs) {
    fill_unseen();
    cooperative_groups::this_grid().sync();
    while (!front_.is_final() && front_.waiting <= 2 * thin_arcs()) {
      links_.make_after(arrays_.graph, front_.least + 1);
      const bool has_stayed_few = front_.least > levels_ahead && front_.waiting <= few_arcs;
      Vertex ahead = has_stayed_few ? levels_ahead_of_few_arcs : levels_ahead;
      if (has_hubs) ahead = min(ahead, front_.least / levels_per_level_ahead);
      front_ = advance(arrays_.graph, rounds_, queue_, RunningAhead{arrays_.visits},
                       front_.least + ahead, links_);
    }
    if (!front_.is_final()) fall_into_step();
  }

  // Depths up to the least that waits are final. This forgets the others.
  __device__ void fall_into_step() {
    for (const Vertex word : grid_stride(rounds_.word_count())) {
      unsigned frontier = 0;
      unsigned unseen = 0;
#pragma unroll 4
      for (Vertex v = word * 32; v < min(word * 32 + 32, arrays_.graph.vertex_count); ++v) {
        const Vertex depth = arrays_.visits[v].depth;
        frontier |= depth == front_.least ? bitmap_bit(v) : 0;
        unseen |= depth > front_.least ? bitmap_bit(v) : 0;
      }
      rounds_.waiting()[word] = frontier;
      arrays_.unseen[word] = unseen;
    }
    is_filled_ = false;
    cooperative_groups::this_grid().sync();
  }

  // Put off until it is needed, since a pull does it in passing.
  __device__ void fill_unseen() {
    if (is_filled_) return;
    is_filled_ = true;
#pragma unroll 4
    for (const Vertex v : grid_stride(arrays_.graph.vertex_count)) {
      if ((arrays_.unseen[v / 32] & bitmap_bit(v)) != 0) arrays_.visits[v] = {none, none};
    }
  }

  const Arrays& arrays_;
  BlockQueue queue_;
  Links links_;
  Rounds<Vertex> rounds_;
  Rounds<Vertex>::Totals front_;
  bool is_filled_ = false;
  bool pulls_badly_ = false;
  bool has_looked_for_hubs_ = false, has_hubs_ = false;
};

__global__ void __launch_bounds__(1024)
    search_both_ways(const __grid_constant__ Arrays arrays,
                     const __grid_constant__ RoundMemory::View memory, Vertex source) {
#pragma unroll 1
  for (const Vertex word : grid_stride(memory.word_count)) {
    const Vertex rest = arrays.graph.vertex_count - word * 32;
    const unsigned present = rest < 32 ? bitmap_bit(rest) - 1 : ~0U;
    arrays.unseen[word] = word == source / 32 ? present ^ bitmap_bit(source) : present;
  }
  if (thread_in_grid() == 0) {
    arrays.visits[source] = {source, 0};
    *arrays.has_hubs = 0;
  }
  Search(arrays, memory, source).run();
}

__global__ void __launch_bounds__(1024)
    search_small_graph(const __grid_constant__ Arrays arrays,
                       const __grid_constant__ RoundMemory::View memory, FrontierQueue::View queue,
                       Vertex source) {
  if (thread_in_grid() == 0) *arrays.has_hubs = *arrays.is_deep = 0;
  search_top_down(Team(32), arrays.graph, queue, source, arrays.visits, [&](Vertex depth) {
    if (depth == levels_by_queue) *arrays.is_deep = 1;
    return depth < levels_by_queue;
  });
  if (*arrays.is_deep != 0) Search(arrays, memory, source).run_from(levels_by_queue);
}

// A level is pulled only if it has more.
EdgeIndex most_pushed_arcs(const Run& run) {
  return EdgeIndex{1024} * run.attribute(cudaDevAttrMultiProcessorCount) * pushed_arcs_per_thread;
}

// The more arcs lead to each line of the bitmap, the larger a graph may be. No level is likely to
// hold two thirds of them.
bool suits_queue(const Run& run, const Csr& graph) {
  const bool is_dense = graph.arc_count >= EdgeIndex{8} * graph.vertex_count;
  return graph.vertex_count <= (is_dense ? 1U << 17 : 1U << 15) &&
         graph.arc_count <= most_pushed_arcs(run) * 3 / 2;
}

// A single search needs each lead about once, and finds it as it goes.
DeviceArray<Vertex> find_leads(Run& run, const Csr& in_arcs, Vertex candidates) {
  if (candidates == 1 || in_arcs.arc_count == 0) return {};
  return tabulate<Vertex>(run, in_arcs.vertex_count,
                          [=] __device__(Vertex v) { return lead_of(in_arcs, v, candidates); });
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  DeviceCsr turned;
  Csr in_arcs;
  DeviceArray<Vertex> leads;
  RoundMemory rounds;  // its spare words are `unseen`, `has_hubs` and `is_deep`
  std::optional<FrontierQueue> queue;

  Prepared(Run& run, const Csr& graph, bool is_directed, std::uint64_t searches)
      : rounds(graph, Pull::longest_for_lane, bitmap_words(graph.vertex_count) + 2) {
    if (!is_directed) in_arcs = graph;
    if (suits_queue(run, graph)) queue.emplace(graph);
    if (queue || graph.arc_count <= most_pushed_arcs(run)) return;
    // Turning the arcs round costs as much as several searches.
    if (is_directed && searches >= 4) {
      turned = transposed(run, graph);
      in_arcs = turned.view();
    }
    leads = find_leads(run, in_arcs, lead_candidates(searches));
  }
};

class Hybrid {
 public:
  Hybrid(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        prepared_(run.shared<Prepared>(run, graph_, problem.graph.is_directed(),
                                       run.reuse() * starts_.size())) {}

  void operator()(Problem& problem, Run& run) const {
    const RoundMemory::View& memory = prepared_.rounds.view();
    for (const Start& start : starts_) {
      const Arrays arrays{.graph = graph_,
                          .in_arcs = prepared_.in_arcs,
                          .leads = prepared_.leads.data(),
                          .has_hubs = memory.spare + memory.word_count,
                          .is_deep = memory.spare + memory.word_count + 1,
                          .unseen = memory.spare,
                          .visits = run.data(problem.visits) + start.offset};
      if (prepared_.queue) {
        run.launch({.cooperative = true}, search_small_graph, arrays, memory,
                   prepared_.queue->view(), start.source);
      } else {
        run.launch({.cooperative = true}, search_both_ways, arrays, memory, start.source);
      }
    }
  }

 private:
  std::vector<Start> starts_;
  Csr graph_;
  const Prepared& prepared_;
};

}  // namespace

void add_hybrid(Kernel<Problem>& kernel) {
  kernel.gpu<Hybrid>("hybrid", {.help = "top-down or bottom-up, whichever suits each level",
                                .async = true,
                                .block = {4, 128}});
}

}  // namespace ksweep::graph::bfs
