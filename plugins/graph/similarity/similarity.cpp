// The kernel and its check.
#include "similarity.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <string>

namespace ksweep::graph::similarity {
namespace {

// In the order of Measure.
std::vector<std::string> measure_names() {
  return {"jaccard", "overlap", "adamic_adar", "common_neighbors"};
}

std::vector<EdgeIndex> count_edges_up_to_each_vertex(const Csr& graph) {
  std::vector<EdgeIndex> ends(graph.vertex_count);
  EdgeIndex edges = 0;
  for (Vertex v = 0; v < graph.vertex_count; ++v) {
    edges += graph.degree(v) - graph.neighbours(v).below(v).size;
    ends[v] = edges;
  }
  return ends;
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("similarity", "how alike the two ends of each edge are");
  kernel.param(
      "measure", "jaccard",
      {.help = "the score of an edge", .scope = Scope::answer, .choices = measure_names()});
  kernel.outputs({"sum"});
#ifdef KSWEEP_CUDA
  add_triangles(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

Measure chosen_measure(const Context& context) {
  const std::vector<std::string> names = measure_names();
  const auto found = std::ranges::find(names, context.text("measure"));
  if (found == names.end()) fail("there is no measure '", context.text("measure"), "'");
  return static_cast<Measure>(found - names.begin());
}

Problem::Problem(Setup& setup)
    : GraphProblem(setup),
      edge_ends(setup.input(count_edges_up_to_each_vertex(view(graph)))),
      scores(setup.output<double>(graph.edge_count())) {}

void Problem::check(Check& check) const {
  const Measure measure = chosen_measure(check);
  const auto& expected = check.reference([&] { return reference_scores(graph, measure); });
  // Only the Adamic-Adar index is a sum whose rounding depends on the order of its terms.
  const Tolerance tolerance{.relative = measure == Measure::adamic_adar ? 1e-9 : 1e-14};
  double sum = 0;
  EdgeIndex edge = 0;
  for (Vertex a = 0; a < graph.vertex_count(); ++a) {
    for (const Vertex b : graph.neighbours(a)) {
      if (b < a) continue;
      if (!matches(scores.host[edge], expected[edge], tolerance)) {
        wrong("the edge between ", names.name(a), " and ", names.name(b), " has the score ",
              scores.host[edge], " instead of ", expected[edge]);
      }
      sum += scores.host[edge++];
    }
  }
  check.output("sum", sum);
  check.passed("reference");
}

void Problem::save(const Save& save) const {
  AnswerTable table(save, {"source", "target", save.text("measure")});
  EdgeIndex edge = 0;
  for (Vertex a = 0; a < graph.vertex_count(); ++a) {
    for (const Vertex b : graph.neighbours(a)) {
      if (b > a) table.row(names.name(a), names.name(b), scores.host[edge++]);
    }
  }
}

}  // namespace ksweep::graph::similarity

KSWEEP_PLUGIN(ksweep::graph::similarity::describe());
