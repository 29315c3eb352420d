// The `pagerank` plugin. The check and each variant have a file of their own.
#include "pagerank.hpp"

#include <cmath>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>

namespace ksweep::graph::pagerank {
namespace {

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("pagerank", "each vertex's PageRank");
  add_direction(kernel);
  kernel
      .param("damping", 0.85,
             {.help = "the fraction of a rank that follows the arcs",
              .scope = Scope::answer,
              .min = 0,
              .max = 0.9999})
      .param("tolerance", 1e-4,
             {.help = "stops when a step's changes add up to no more; the ranks add up to 1",
              .scope = Scope::answer,
              .min = 1e-15,
              .max = 1})
      .outputs({"iterations", "top_vertex"});
#ifdef KSWEEP_CUDA
  add_binned(kernel);
  add_simple(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

// Step k changes the ranks by at most 2 damping^(k - 1).
Rule::Rule(const Context& trial, const Graph& graph)
    : damping(trial.real("damping")),
      tolerance(trial.real("tolerance")),
      vertex_count(graph.vertex_count()),
      most_iterations(2 + static_cast<std::uint32_t>(
                              damping > 0 ? std::log(tolerance / 32) / std::log(damping) : 0)) {}

Problem::Problem(Setup& setup)
    : GraphProblem(setup),
      ranks(setup.output<double>(graph.vertex_count())),
      previous(setup.output<double>(graph.vertex_count())),
      iterations(setup.output<std::uint32_t>(1)) {}

void Problem::save(const Save& save) const { save_vertex_values(save, names, "rank", ranks.host); }

}  // namespace ksweep::graph::pagerank

KSWEEP_PLUGIN(ksweep::graph::pagerank::describe());
