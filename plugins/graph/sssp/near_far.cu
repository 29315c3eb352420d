// Near-far search (see window.hpp) in one cooperative launch. The far vertices are a bitmap, so
// none waits twice, and a block with few near ones follows them up by itself.
//
// The x lanes of a team share a piece of a list; other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/wavefront.cuh>
#include <type_traits>

#include "window.hpp"

namespace ksweep::graph::sssp {
namespace {

constexpr double arcs_per_multiprocessor = 2048;
constexpr double weights_per_window = 32;
constexpr unsigned steps_per_round = 4;  // a round takes at least as long

// Length is std::uint32_t or double. Doubles that are not negative are in the order of their bits.
template <class Length>
struct Shortest {
  static constexpr bool is_real = std::is_same_v<Length, double>;
  using Label = std::conditional_t<is_real, unsigned long long, std::uint32_t>;
  static constexpr Label far_off = static_cast<Label>(is_real ? 0x7FF0000000000000 : UINT32_MAX);
  static constexpr bool weighs_all = false;
  const Length* weights;
  Label* labels;

  __device__ static Label label_of(Length length) {
    if constexpr (is_real) return __double_as_longlong(length);
    return static_cast<Label>(length);
  }
  __device__ static Length length_of(Label label) {
    if constexpr (is_real) return __longlong_as_double(static_cast<long long>(label));
    return static_cast<Length>(label);
  }

  __device__ Label label(Vertex v) const { return labels[v]; }
  __device__ Label offer(Label from, EdgeIndex arc) const {
    // After __ldg the compiler would put off this trip until the offer is needed.
    return label_of(length_of(from) + weights[arc]);
  }
  __device__ Label peek(Vertex v) const { return labels[v]; }
  __device__ Label lower(Vertex /*from*/, Vertex v, Label offer) const {
    return atomicMin(labels + v, offer);
  }
  __device__ static bool improves(Label old, Vertex /*v*/, Label offer) { return offer < old; }
  __device__ static void record(Vertex /*from*/, Vertex /*v*/, Label /*offer*/) {}
};

// With real lengths, the labels are the distances themselves.
template <class Rule>
__global__ void __launch_bounds__(1024)
    near_far(Csr graph, Rule rule, const __grid_constant__ RoundMemory::View memory, Window window,
             Vertex source, Weight* distances) {
  using Label = typename Rule::Label;
  for (const std::size_t v : grid_stride(graph.vertex_count)) {
    rule.labels[v] = v == source ? 0 : Rule::far_off;
  }
  Links links(memory.links);
  EdgeIndex thin_steps = 1;
  BlockQueue queue;
  Rounds<Label> rounds(memory, source);
  for (typename Rounds<Label>::Totals front{}; !front.is_final();) {
    const Label last_due = Rule::label_of(window.last_due(Rule::length_of(front.least)));
    links.make_after(graph, thin_steps);
    front = advance(graph, rounds, queue, rule, last_due, links);
    thin_steps += front.done <= threads_per_grid() ? steps_per_round : 0;
    window.adapt({front.done, front.waiting, front.passed_over});
  }
  if constexpr (!Rule::is_real) {
#pragma unroll 4
    for (const std::size_t v : grid_stride(graph.vertex_count)) {
      distances[v] = rule.labels[v] == Rule::far_off ? unreached : rule.labels[v];
    }
  }
}

DeviceArray<std::uint32_t> narrowed(Run& run, const Weight* wide, EdgeIndex count) {
  return tabulate<std::uint32_t>(run, count, [wide] __device__(EdgeIndex arc) {
    return static_cast<std::uint32_t>(wide[arc]);
  });
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  const Weight* weights;
  DeviceArray<std::uint32_t> narrow_weights;
  RoundMemory rounds;  // its spare words are the narrow labels

  Prepared(Run& run, const Problem& problem, const Csr& graph)
      : weights(run.find_input(problem.graph.weight_array())),
        rounds(graph, BlockQueue::longest_list,
               problem.weights.fit_32_bits ? graph.vertex_count : 0) {
    if (problem.weights.fit_32_bits) narrow_weights = narrowed(run, weights, graph.arc_count);
  }
};

class NearFar {
 public:
  NearFar(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        prepared_(run.shared<Prepared>(run, problem, graph_)),
        window_(problem, run.real("delta"),
                {arcs_per_multiprocessor * run.attribute(cudaDevAttrMultiProcessorCount),
                 weights_per_window}) {}

  void operator()(Problem& problem, Run& run) const {
    for (const Start& start : starts_) {
      Weight* distances = run.data(problem.distances) + start.offset;
      if (problem.weights.fit_32_bits) {
        launch<std::uint32_t>(run, {prepared_.narrow_weights.data(), prepared_.rounds.view().spare},
                              start.source, distances);
      } else {
        auto* labels = reinterpret_cast<Shortest<Weight>::Label*>(distances);
        launch<Weight>(run, {prepared_.weights, labels}, start.source, distances);
      }
    }
  }

 private:
  template <class Length>
  void launch(Run& run, Shortest<Length> rule, Vertex source, Weight* distances) const {
    run.launch({.cooperative = true}, near_far<Shortest<Length>>, graph_, rule,
               prepared_.rounds.view(), window_, source, distances);
  }

  std::vector<Start> starts_;
  Csr graph_;
  const Prepared& prepared_;
  Window window_;
};

}  // namespace

void add_near_far(Kernel<Problem>& kernel) {
  kernel.gpu<NearFar>("near_far", {.help = "the nearest vertices first, in one cooperative launch",
                                   .async = true,
                                   .block = {4, 128}});
}

}  // namespace ksweep::graph::sssp
