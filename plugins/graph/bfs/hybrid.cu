// Direction-optimising search (see direction.hpp) in one cooperative launch. Wide levels pull and
// others push. Once the front has stayed thin for a while, blocks run many levels ahead without
// waiting for each other, and correct the depths that this gets wrong.
//
// In a push, the x lanes of a team share a piece of a list; other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/wavefront.cuh>

#include "pull.cuh"

namespace ksweep::graph::bfs {
namespace {

constexpr Vertex thin_levels_before_running = 6;
constexpr Vertex levels_ahead = 64;
// A hub hands a wrong depth to much of the graph, and hands it on again with each correction. With
// hubs, only a search that has proved to be deep runs ahead, and by a fraction of its depth.
constexpr Vertex least_hub_degree = 64;
constexpr Vertex thin_levels_among_hubs = 64;
constexpr Vertex levels_per_level_ahead = 16;
// With more slices, many long lists are far from the front, and every pull reads them in vain.
constexpr EdgeIndex arcs_per_tolerated_slice = 4096;

// All blocks are on the same level, so whoever clears a vertex's bit is right.
struct InStep {
  using Label = Vertex;
  static constexpr bool weighs_all = true;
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
    return atomicMin(reinterpret_cast<Packed*>(visits + v), Packed{offer} << 32 | parent) >> 32;
  }
  __device__ static bool improves(Label old, Vertex /*v*/, Label offer) { return offer < old; }
  __device__ static void record(Vertex /*parent*/, Vertex /*v*/, Label /*offer*/) {}
};

struct Arrays {
  Csr graph, in_arcs;
  const Vertex* leads;
  const unsigned* has_hubs;
  unsigned* unseen;
  Visit* visits;
};

class Search {
 public:
  __device__ Search(const Arrays& arrays, RoundMemory::View memory, Vertex source)
      : arrays_(arrays),
        rounds_(memory, source),
        front_{.least = 0, .waiting = arrays.graph.degree(source)} {}

  __device__ void run() {
    const bool has_hubs = *arrays_.has_hubs != 0;
    for (Vertex thin_levels = 0; !front_.is_final();) {
      thin_levels = front_.waiting <= thin_arcs() ? thin_levels + 1 : 0;
      if (front_.waiting > 2 * thin_arcs() &&
          starts_pulling(front_.waiting / (pulls_badly_ ? 8 : 1), arrays_.graph.arc_count)) {
        pull_levels();
      } else if (thin_levels > (has_hubs ? thin_levels_among_hubs : thin_levels_before_running)) {
        run_ahead(has_hubs);
      } else {
        const InStep rule{arrays_.unseen, arrays_.visits, front_.least};
        front_ = advance(arrays_.graph, rounds_, queue_, rule, front_.least);
      }
    }
    fill_unseen();
  }

 private:
  // So few arcs take no longer to push than a single one does.
  __device__ static EdgeIndex thin_arcs() { return threads_per_grid(); }

  __device__ void pull_levels() {
    do {
      rounds_.begin();
      const Pull pull{rounds_,           arrays_.in_arcs,  arrays_.leads,
                      rounds_.waiting(), rounds_.next(),   arrays_.unseen,
                      arrays_.visits,    front_.least + 1, !is_filled_};
      front_ = rounds_.meet(pull.run());
      if (front_.slice_count > 0) front_ = rounds_.meet(pull.finish(front_.slice_count));
      pulls_badly_ = front_.slice_count > arrays_.graph.arc_count / arcs_per_tolerated_slice;
      rounds_.end();
      is_filled_ = true;
    } while (!pulls_badly_ &&
             keeps_pulling(front_.done, front_.waiting, arrays_.graph.vertex_count));
    front_.waiting = 2 * thin_arcs();  // not known, so the next level pushes
  }

  __device__ void run_ahead(bool has_hubs) {
    fill_unseen();
    cooperative_groups::this_grid().sync();
    while (!front_.is_final() && front_.waiting <= 2 * thin_arcs()) {
      const Vertex ahead =
          has_hubs ? min(front_.least / levels_per_level_ahead, levels_ahead) : levels_ahead;
      front_ = advance(arrays_.graph, rounds_, queue_, RunningAhead{arrays_.visits},
                       front_.least + ahead);
    }
    if (!front_.is_final()) fall_into_step();
  }

  // Depths up to the least that waits are final. This forgets the others.
  __device__ void fall_into_step() {
    for (const Vertex word : grid_stride(rounds_.word_count())) {
      unsigned frontier = 0;
      unsigned unseen = 0;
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
  Rounds<Vertex> rounds_;
  Rounds<Vertex>::Totals front_;
  bool is_filled_ = false;
  bool pulls_badly_ = false;
};

__global__ void __launch_bounds__(1024)
    search_both_ways(Arrays arrays, RoundMemory::View memory, Vertex source) {
  for (const Vertex word : grid_stride(memory.word_count)) {
    const Vertex rest = arrays.graph.vertex_count - word * 32;
    const unsigned present = rest < 32 ? bitmap_bit(rest) - 1 : ~0U;
    arrays.unseen[word] = word == source / 32 ? present ^ bitmap_bit(source) : present;
  }
  if (thread_in_grid() == 0) arrays.visits[source] = {source, 0};
  Search(arrays, memory, source).run();
}

DeviceArray<Vertex> find_leads(Run& run, const Csr& graph, const Csr& in_arcs, Vertex candidates,
                               const DeviceArray<unsigned>& has_hubs) {
  run.zero(has_hubs);
  return tabulate<Vertex>(run, graph.vertex_count,
                          [=, flag = has_hubs.data()] __device__(Vertex v) {
                            if (graph.degree(v) >= least_hub_degree && *flag == 0)
                              atomicOr(flag, 1);
                            return lead_of(in_arcs, v, candidates);
                          });
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  DeviceCsr turned;
  Csr in_arcs;
  DeviceArray<unsigned> has_hubs{1};
  DeviceArray<Vertex> leads;
  DeviceArray<unsigned> unseen;
  RoundMemory rounds;

  Prepared(Run& run, const Csr& graph, bool is_directed, Vertex candidates)
      : turned(is_directed ? transposed(run, graph) : DeviceCsr{}),
        in_arcs(is_directed ? turned.view() : graph),
        leads(find_leads(run, graph, in_arcs, candidates, has_hubs)),
        unseen(bitmap_words(graph.vertex_count)),
        rounds(graph, Pull::longest_for_lane) {}
};

class Hybrid {
 public:
  Hybrid(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        prepared_(run.shared<Prepared>(run, graph_, problem.graph.is_directed(),
                                       lead_candidates(run.reuse() * starts_.size()))) {}

  void operator()(Problem& problem, Run& run) const {
    for (const Start& start : starts_) {
      const Arrays arrays{graph_,
                          prepared_.in_arcs,
                          prepared_.leads.data(),
                          prepared_.has_hubs.data(),
                          prepared_.unseen.data(),
                          run.data(problem.visits) + start.offset};
      run.launch({.cooperative = true}, search_both_ways, arrays, prepared_.rounds.view(),
                 start.source);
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
