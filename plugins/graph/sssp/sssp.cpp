// The kernel and its check, which computes no distance. If no arc offers a shorter way, no distance
// is too long. If tight arcs lead from the source to every reached vertex, none is too short; one
// tight arc into each would not do, since a cycle of zero weights is tight at any distance.
#include "sssp.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <vector>

namespace ksweep::graph::sssp {
namespace {

using ksweep::detail::concatenate;

class Tightness {
 public:
  Tightness(const Problem& problem, Start start)
      : problem_(problem),
        distances_(problem.distances.host.subspan(start.offset, problem.graph.vertex_count())),
        source_(start.source),
        has_support_(distances_.size(), 0) {}

  void check() {
    problem_.check_vertices([&](Vertex v) { return fault_in_value(v); });
    has_support_[source_] = 1;
    problem_.check_vertices([&](Vertex v) { return fault_in_arcs(v); });
    if (has_level_arcs_) spread_support();
    problem_.check_vertices([&](Vertex v) {
      if (has_support_[v] != 0 || distances_[v] == unreached) return std::string();
      return concatenate("has the distance ", distances_[v], ", but no path is that short");
    });
    if (overflows_) fail("a distance is too large for a double; scale the weights down");
  }

 private:
  std::string fault_in_value(Vertex v) const {
    if (v == source_ ? distances_[v] == 0 : distances_[v] >= 0) return "";
    return concatenate(v == source_ ? "is the source, but " : "", "has the distance ",
                       distances_[v]);
  }

  // A tight arc from a nearer vertex supports its target: by induction, that vertex has a path.
  std::string fault_in_arcs(Vertex v) {
    const Weight from = distances_[v];
    if (from == unreached) return "";
    for (Vertex i = 0; i < problem_.graph.degree(v); ++i) {
      const Vertex target = problem_.graph.neighbours(v)[i];
      const Weight offer = from + problem_.graph.weights(v)[i];
      if (offer > distances_[target]) continue;
      if (offer < distances_[target]) {
        return concatenate("offers its neighbour ", problem_.names.name(target), " the distance ",
                           offer, " instead of ", distances_[target]);
      }
      raise(offer == unreached ? overflows_
            : offer == from    ? has_level_arcs_
                               : has_support_[target]);
    }
    return "";
  }

  // Along tight arcs between vertices of the same distance.
  void spread_support() {
    std::vector<Vertex> supported;
    for (Vertex v = 0; v < distances_.size(); ++v) {
      if (has_support_[v] != 0) supported.push_back(v);
    }
    while (!supported.empty()) {
      const Vertex v = supported.back();
      supported.pop_back();
      for (Vertex i = 0; i < problem_.graph.degree(v); ++i) {
        if (distances_[v] + problem_.graph.weights(v)[i] != distances_[v]) continue;
        const Vertex target = problem_.graph.neighbours(v)[i];
        if (has_support_[target] != 0 || distances_[target] != distances_[v]) continue;
        has_support_[target] = 1;
        supported.push_back(target);
      }
    }
  }

  static void raise(char& flag) {
    const std::atomic_ref shared(flag);
    if (shared.load(std::memory_order_relaxed) == 0) shared.store(1, std::memory_order_relaxed);
  }

  const Problem& problem_;
  std::span<const Weight> distances_;
  Vertex source_;
  std::vector<char> has_support_;
  char has_level_arcs_ = 0, overflows_ = 0;
};

bool are_whole(std::span<const Weight> weights) {
  bool all = true;
#pragma omp parallel for reduction(&& : all) if (weights.size() > 1 << 16)
  for (const Weight weight : weights) all = all && weight == std::floor(weight);
  return all;
}

Kernel<Problem> describe() {
  auto kernel = traversal_kernel<Problem>("sssp", "each vertex's distance along weighted edges");
  add_sources(kernel);
  kernel.outputs({"reached", "distance_sum", "source_name"});
  kernel.param("delta", 0.0,
               {.help = "the range of distances that one round takes; 0 adapts it as it goes",
                .scope = Scope::speed,
                .min = 0});
#ifdef KSWEEP_CUDA
  add_near_far(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

Problem::Problem(Setup& setup)
    : TraversalProblem(setup, true),
      distances(setup.output<Weight>(result_count())),
      has_whole_weights_(are_whole(graph.weight_array())) {}

void Problem::check(Check& check) const {
  std::string sources;
  for (const Start& start : starts(check)) {
    Tightness(*this, start).check();
    sources += (start.offset == 0 ? "" : ", ") + names.name(start.source);
  }
  std::uint64_t reached = 0;
  Weight sum = 0;
  std::uint64_t whole_sum = 0;
  for (const Weight distance : distances.host) {
    if (distance == unreached) continue;
    ++reached;
    sum += distance;
    if (sum < 0x1p62) whole_sum += static_cast<std::uint64_t>(distance);
  }
  if (!std::isfinite(sum)) fail("distance_sum is too large for a double; scale the weights down");
  check.output("reached", reached);
  if (has_whole_weights_ && sum < 0x1p62) {
    check.output("distance_sum", whole_sum);
  } else {
    check.output("distance_sum", sum);
  }
  check.output("source_name", sources);
  check.passed("tight distances");
}

void Problem::save(const Save& save) const {
  AnswerTable table(save, {"vertex", "source", "distance"});
  for (const Start& start : starts(save)) {
    const std::string source = names.name(start.source);
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      table.row(names.name(v), source, distances.host[start.offset + v]);
    }
  }
}

}  // namespace ksweep::graph::sssp

KSWEEP_PLUGIN(ksweep::graph::sssp::describe());
