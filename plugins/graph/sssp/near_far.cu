// Near-far search (see window.hpp) in one cooperative launch. The far vertices are a bitmap, so
// none waits twice, and a block with few near ones follows them up by itself.
//
// The x lanes of a team share a piece of a list; other teams take other pieces.
#include <bit>
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/wavefront.cuh>
#include <type_traits>

#include "sssp.hpp"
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
    return label_of(add_weight(length_of(from), weights[arc]));
  }
  __device__ Label peek(Vertex v) const { return labels[v]; }
  __device__ Label lower(Vertex /*from*/, Vertex v, Label offer) const {
    return atomicMin(labels + v, offer);
  }
  __device__ static bool improves(Label old, Vertex /*v*/, Label offer) { return offer < old; }
  __device__ static void record(Vertex /*from*/, Vertex /*v*/, Label /*offer*/) {}
};

// With real lengths, the labels are the distances themselves. A narrow search says in `overflows`
// whether a distance was too long; a real one that is given that flag runs only if it is set.
template <class Rule>
__global__ void __launch_bounds__(1024)
    near_far(Csr graph, Rule rule, const __grid_constant__ RoundMemory::View memory, Window window,
             Vertex source, Weight* distances, unsigned* overflows) {
  using Label = typename Rule::Label;
  if (Rule::is_real && overflows != nullptr && *overflows == 0) return;
  if (!Rule::is_real && thread_in_grid() == 0) *overflows = 0;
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
      const Label label = rule.labels[v];
      distances[v] = label == Rule::far_off ? unreached : label;
      if (label == too_long) *overflows = 1;
    }
  }
}

// All that the host needs to know of the weights, for one wait.
struct Survey {
  Weight sample[sampled_weights];
  std::uint64_t heaviest;  // narrowed; above `too_long` if a weight is not whole
  std::uint64_t lightest;  // its bits, inverted so that 0 is the start and the largest wins
};

__global__ void narrow_and_survey(const Weight* weights, EdgeIndex count,
                                  std::uint32_t* narrow_weights, Survey* survey) {
  for (const std::size_t i : grid_stride(count == 0 ? 0 : sampled_weights)) {
    survey->sample[i] = weights[sampled_arc(i, count)];
  }
  std::uint32_t heaviest = 0;
  Weight lightest = unreached;
#pragma unroll 4
  for (const std::size_t arc : grid_stride(count)) {
    const Weight weight = __ldg(weights + arc);
    narrow_weights[arc] = narrow(weight);
    heaviest = max(heaviest, narrows_exactly(weight) ? narrow(weight) : UINT32_MAX);
    if (weight > 0) lightest = min(lightest, weight);
  }
  const Team warp(32);
  const auto raise = [&](std::uint64_t* largest, std::uint64_t own) {
    own = warp.largest(own);
    if (warp.is_leader() && own > atomic_read(largest)) atomic_max(largest, own);
  };
  raise(&survey->heaviest, heaviest);
  raise(&survey->lightest, ~Shortest<Weight>::label_of(lightest));
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  const Weight* weights;
  DeviceArray<std::uint32_t> narrow_weights;
  RoundMemory rounds;  // its spare words are the narrow labels, and then the flag `overflows`
  WeightScale scale;
  bool is_narrow = false, may_overflow = false;

  Prepared(Run& run, const Problem& problem, const Csr& graph)
      : weights(run.find_input(problem.graph.weight_array())),
        narrow_weights(graph.arc_count),
        rounds(graph, BlockQueue::longest_list, graph.vertex_count + 1) {
    const DeviceArray<Survey> on_gpu(1);
    run.zero(on_gpu);
    run.launch({.block = 256}, narrow_and_survey, weights, graph.arc_count, narrow_weights, on_gpu);
    const Survey survey = read_element(run, on_gpu.data());
    const WeightSample sample = std::to_array(survey.sample);
    scale = scale_of(sample, std::bit_cast<Weight>(~survey.lightest));
    is_narrow = is_worth_narrowing(sample, graph.vertex_count) && survey.heaviest <= too_long;
    may_overflow = survey.heaviest * graph.vertex_count >= too_long;
    if (!is_narrow) narrow_weights = {};
  }
};

class NearFar {
 public:
  NearFar(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        prepared_(run.shared<Prepared>(run, problem, graph_)),
        window_(graph_, prepared_.scale, run.real("delta"),
                {arcs_per_multiprocessor * run.attribute(cudaDevAttrMultiProcessorCount),
                 weights_per_window}) {}

  void operator()(Problem& problem, Run& run) const {
    std::uint32_t* narrow_labels = prepared_.rounds.view().spare;
    unsigned* overflows = prepared_.is_narrow ? narrow_labels + graph_.vertex_count : nullptr;
    for (const Start& start : starts_) {
      Weight* distances = run.data(problem.distances) + start.offset;
      const auto launch = [&]<class Rule>(Rule rule) {
        run.launch({.cooperative = true}, near_far<Rule>, graph_, rule, prepared_.rounds.view(),
                   window_, start.source, distances, overflows);
      };
      if (prepared_.is_narrow) {
        launch(Shortest<std::uint32_t>{prepared_.narrow_weights.data(), narrow_labels});
      }
      if (!prepared_.is_narrow || prepared_.may_overflow) {
        auto* labels = reinterpret_cast<Shortest<Weight>::Label*>(distances);
        launch(Shortest<Weight>{prepared_.weights, labels});
      }
    }
  }

 private:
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
