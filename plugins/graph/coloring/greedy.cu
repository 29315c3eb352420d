// Jones and Plassmann's colouring (1993), without rounds. The vertices are dealt out in colouring
// order, and each waits only for its own earlier neighbours, so a list is read once and a step of
// the longest chain costs one trip to the L2 cache. The launch is cooperative: all blocks run at
// once, so the first vertex without a colour is always being worked on.
//
// A block shares a long list, the x lanes of a team a middling one, and a thread takes a short one.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/team.cuh>

#include "coloring.hpp"
#include "ranking.cuh"
#include "taken_colors.cuh"

namespace ksweep::graph::coloring {
namespace {

constexpr Vertex least_team_degree = 32;  // below it, the colours in question fit one register
constexpr Vertex most_arcs_a_lane = 64;   // above it, a whole block takes the vertex
constexpr unsigned nap_ns = 32;           // for each lane that waits

struct Work {
  Csr graph;
  Order order;
  volatile std::uint32_t* states;  // see `uncolored`
  Vertex* awaited;                 // a place for each arc
  std::uint32_t* overflow;         // see TakenColors
};

// The threads that share a vertex are a crew: a whole block, or a team.
struct BlockCrew {
  __device__ static unsigned size() { return threads_per_block(); }
  __device__ static unsigned lane() { return thread_in_block(); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned count(bool vote) { return __syncthreads_count(vote); }
};

struct TeamCrew : Team {
  __device__ unsigned count(bool vote) const {
    sync();
    return __popc(ballot(vote));
  }
};

// A vertex that a crew is colouring. `words` is shared memory, one for each of the crew's threads.
template <class Crew>
class SharedVertex {
 public:
  __device__ SharedVertex(const Work& work, const Crew& crew, std::uint32_t* words, Vertex place)
      : work_(work),
        crew_(crew),
        place_(place),
        vertex_(work.order.vertices[place]),
        taken_(words, crew.size(), work.overflow, work.graph.offsets[vertex_],
               work.graph.degree(vertex_)) {
    const EdgeIndex own_first_arc = work.graph.offsets[vertex_] + crew.lane();
    const Vertex degree = work.graph.degree(vertex_);
    awaited_ = work.awaited + own_first_arc;
    words[crew.lane()] = 0;
    crew.sync();
    sift(work.graph.targets + own_first_arc, degree - min(degree, crew.lane()));
  }

  __device__ bool try_to_color() {
    if (const unsigned waiting = crew_.count(awaited_end_ > 0); waiting > 0) {
      // Those who are far from their turn leave the cache to those who are next.
      if (waiting > 2) __nanosleep(waiting * nap_ns);
      sift(awaited_, awaited_end_);
      return false;
    }
    const Team team(crew_.size());
    if (crew_.lane() < team.size()) {
      const Color color = taken_.least_free(team);
      if (team.is_leader()) work_.states[vertex_] = color;
    }
    crew_.sync();
    return true;
  }

 private:
  // Looks at this lane's part of a list: the first vertex, and one in each crew's size after it.
  // Notes their colours, and keeps as awaited the earlier vertices that have none yet.
  __device__ void sift(const Vertex* list, Vertex end) {
    constexpr unsigned batch = 4;  // loads in flight
    const unsigned step = crew_.size();
    const std::uint32_t own_state = uncolored | place_;
    awaited_end_ = 0;
    for (Vertex first = 0; first < end; first += batch * step) {
      Vertex others[batch];
      std::uint32_t states[batch];
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        others[i] = first + i * step < end ? list[first + i * step] : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        states[i] = first + i * step < end ? work_.states[others[i]] : own_state;
      }
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        if (states[i] < uncolored) {
          taken_.add(states[i]);
        } else if (states[i] < own_state) {
          if (awaited_ + awaited_end_ != list + first + i * step)
            awaited_[awaited_end_] = others[i];
          awaited_end_ += step;
        }
      }
    }
  }

  const Work& work_;
  const Crew& crew_;
  Vertex place_, vertex_;
  TakenColors taken_;
  Vertex* awaited_;
  Vertex awaited_end_;
};

// A vertex that one thread is colouring.
class LoneVertex {
 public:
  __device__ LoneVertex(const Work& work, Vertex place)
      : states_(work.states),
        place_(place),
        vertex_(work.order.vertices[place]),
        neighbours_(work.graph.neighbours(vertex_)) {}

  __device__ bool try_to_color() {
    for (; seen_ < neighbours_.size; ++seen_) {
      const std::uint32_t state = states_[neighbours_[seen_]];
      if (state >= uncolored && state < (uncolored | place_)) return false;
      if (state < 32) taken_ |= 1U << state;
    }
    states_[vertex_] = __ffs(static_cast<int>(~taken_)) - 1;
    return true;
  }

 private:
  volatile std::uint32_t* states_;
  Vertex place_, vertex_;
  VertexList neighbours_;
  Vertex seen_ = 0;
  std::uint32_t taken_ = 0;
};

// Deals the places from `first` up to `end` to the grid's teams; start(place) begins a vertex.
//
// A team must not simply loop until it succeeds: one that has left the loop may be held until the
// rest of its warp leaves too, and they may be waiting for its colour. So a warp's teams try in
// step, with a vote after each try.
template <class Start>
__device__ void color_in_step(const Team& team, Vertex first, Vertex end, Start start) {
  const unsigned warp_start = thread_in_block() / 32 * 32;
  const unsigned warp = ~0U >> (32 - min(32U, threads_per_block() - warp_start));
  for (std::size_t dealt = first; dealt < end; dealt += team.count_in_grid()) {
    const std::size_t place = dealt + team.index_in_grid();
    bool is_busy = !team.is_spare() && place < end;
    const unsigned busy_lanes = __ballot_sync(warp, is_busy);
    if (!is_busy) continue;
    auto vertex = start(place);
    do {
      is_busy = is_busy && !vertex.try_to_color();
    } while (__any_sync(busy_lanes, is_busy));
  }
}

__global__ void __launch_bounds__(1024) color_in_order(Work work) {
  __shared__ std::uint32_t words[1024];
  const BlockCrew block;
  const TeamCrew team;
  const Vertex count = work.graph.vertex_count;
  const Vertex long_end = count_with_degree(work.order.keys, count, most_arcs_a_lane * team.size());
  const Vertex middling_end = count_with_degree(work.order.keys, count, least_team_degree);

  for (std::size_t place = block_in_grid(); place < long_end; place += blocks_per_grid()) {
    SharedVertex vertex(work, block, words, place);
    while (!vertex.try_to_color()) {
    }
  }
  color_in_step(team, long_end, middling_end, [&](Vertex place) {
    return SharedVertex(work, team, words + team.index_in_block() * team.size(), place);
  });
  color_in_step(Team(1), middling_end, count,
                [&](Vertex place) { return LoneVertex(work, place); });
}

// Trials run one at a time, so they can share their memory.
struct Memory {
  Ranking ranking;
  DeviceArray<Vertex> awaited;
  DeviceArray<std::uint32_t> overflow;

  explicit Memory(const Csr& graph)
      : ranking(graph.vertex_count),
        awaited(graph.arc_count),
        overflow(TakenColors::overflow_words(graph)) {}
};

class Greedy {
 public:
  Greedy(Problem& problem, Run& run)
      : graph_(upload_graph(run, problem.graph)), memory_(run.shared<Memory>(graph_)) {}

  void operator()(Problem& problem, Run& run) const {
    Color* colors = run.data(problem.colors);
    const Order order = memory_.ranking.rank(run, graph_, colors);
    run.zero(memory_.overflow);
    run.launch({.cooperative = true}, color_in_order,
               Work{graph_, order, colors, memory_.awaited.data(), memory_.overflow.data()});
  }

 private:
  Csr graph_;
  const Memory& memory_;
};

}  // namespace

void add_greedy(Kernel<Problem>& kernel) {
  kernel.gpu<Greedy>("greedy", {.help = "by falling degree; a vertex waits only for its neighbours",
                                .async = true,
                                .block = {32, 16}});
}

}  // namespace ksweep::graph::coloring
