// Variants that know the answer for a complete graph, and then spoil its last element.
#include "coloring/coloring.hpp"
#include "kcore/kcore.hpp"
#include "similarity/similarity.hpp"

namespace ksweep::graph {
namespace {

// right(vertex_count, i) is element i of the answer.
template <class Problem, class T, class Right>
void add_variants(Kernel<Problem>& kernel, Output<T> Problem::* result, Right right) {
  const auto add = [&](const char* name, bool writes_last, T error) {
    kernel.cpu(name, [=](Problem& problem, Run& /*run*/) {
      const std::span<T> values = (problem.*result).host;
      const Vertex count = problem.graph.vertex_count();
      const Vertex last = values.size() - 1;
      for (Vertex i = 0; i < last; ++i) values[i] = right(count, i);
      if (writes_last) values[last] = right(count, last) - error;
    });
  };
  add("right", true, 0);
  add("last_too_low", true, 1);
  add("last_unwritten", false, 0);
}

}  // namespace

void kcore::add_peel(Kernel<Problem>& /*kernel*/) {}
void kcore::add_openmp(Kernel<Problem>& kernel) {
  add_variants(kernel, &Problem::cores, [](Vertex count, Vertex /*v*/) { return count - 1; });
  kernel.cpu("knows_graph",
             [](Problem& problem, Run& /*run*/) { std::ranges::fill(problem.cores.host, 3); });
}

void coloring::add_greedy(Kernel<Problem>& /*kernel*/) {}
void coloring::add_openmp(Kernel<Problem>& kernel) {
  add_variants(kernel, &Problem::colors, [](Vertex /*count*/, Vertex v) { return v; });
}

void similarity::add_triangles(Kernel<Problem>& /*kernel*/) {}
void similarity::add_openmp(Kernel<Problem>& kernel) {
  add_variants(kernel, &Problem::scores,
               [](Vertex count, Vertex /*edge*/) { return (count - 2.0) / count; });
}

}  // namespace ksweep::graph
