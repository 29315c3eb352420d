// A serial power iteration, with one fault planted in each variant but `right`.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "pagerank/pagerank.hpp"

namespace ksweep::graph::pagerank {
namespace {

// Returns the change.
double step(Problem& problem, const Rule& rule, std::string_view fault) {
  const Graph& graph = problem.graph;
  const std::span<double> ranks = problem.ranks.host;
  const std::span<double> previous = problem.previous.host;
  std::ranges::copy(ranks, previous.begin());
  double sinks = 0;
  for (Vertex v = 0; v < ranks.size(); ++v) sinks += graph.degree(v) == 0 ? previous[v] : 0;
  std::ranges::fill(ranks, rule.base_rank(fault == "unshared" ? 0 : sinks));
  for (Vertex v = 0; v < ranks.size(); ++v) {
    for (const Vertex to : graph.neighbours(v)) {
      ranks[to] += rule.damping * previous[v] / graph.degree(v);
    }
  }
  if (fault == "one_rank_off") ranks[1] *= 1.0001;
  return std::transform_reduce(ranks.begin(), ranks.end(), previous.begin(), 0.0, std::plus(),
                               [](double a, double b) { return std::abs(a - b); });
}

void solve(Problem& problem, const Rule& rule, std::string_view fault, std::uint32_t most_steps) {
  const double total = fault == "starts_low" ? 1 - rule.damping : 1;
  std::ranges::fill(problem.ranks.host, total / rule.vertex_count);
  std::uint32_t& steps = problem.iterations.host[0] = 0;
  do {
    ++steps;
  } while (!rule.stops(steps, step(problem, rule, fault)) && steps < most_steps);
}

}  // namespace

void add_binned(Kernel<Problem>& /*kernel*/) {}
void add_simple(Kernel<Problem>& /*kernel*/) {}

void add_openmp(Kernel<Problem>& kernel) {
  for (const std::string_view fault : {"right", "one_rank_off", "unshared", "one_step_early",
                                       "two_steps_only", "unwritten", "uncounted", "starts_low"}) {
    kernel.cpu(std::string(fault), [=](Problem& problem, Run& run) {
      const Rule rule(run, problem.graph);
      const double poison = problem.ranks.host[1];
      std::uint32_t& steps = problem.iterations.host[0];
      solve(problem, rule, fault, fault == "two_steps_only" ? 2 : rule.most_iterations);
      if (fault == "one_step_early") solve(problem, rule, fault, steps - 1);
      if (fault == "unwritten") problem.ranks.host[1] = poison;
      if (fault == "uncounted") steps = 0;
    });
  }
}

}  // namespace ksweep::graph::pagerank
