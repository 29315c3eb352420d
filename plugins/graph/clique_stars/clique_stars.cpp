// The kernel and its check.
#include "clique_stars.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/graph/clique_lists.hpp>
#include <ksweep/graph/reference.hpp>
#include <ksweep/plugin.hpp>

namespace ksweep::graph::clique_stars {
namespace {

// The database holds signed integers.
std::uint64_t stored(std::uint64_t digest) { return digest & INT64_MAX; }

std::vector<Vertex> star_of(const Graph& graph, std::span<const Vertex> clique) {
  const auto fewest =
      graph.neighbours(std::ranges::min(clique, {}, [&](Vertex v) { return graph.degree(v); }));
  std::vector<Vertex> star(fewest.begin(), fewest.end());
  for (const Vertex v : clique) {
    std::erase_if(star,
                  [&](Vertex w) { return !std::ranges::binary_search(graph.neighbours(v), w); });
  }
  return star;
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("clique_stars",
                                      "each clique of k vertices, with its common neighbours");
  kernel.param(
      "k", 3, {.help = "vertices in a clique", .scope = Scope::answer, .min = 2, .max = largest_k});
  kernel.outputs({"count", "star_vertices", "digest"});
#ifdef KSWEEP_CUDA
  add_bitset(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::check(Check& check) const {
  const unsigned k = clique_size(check);
  const Totals& found = totals.host[0];
  check_counts(check, graph, std::to_string(k) + "-clique-stars",
               {{"count", found.count},
                {"star_vertices", found.star_vertices},
                {"digest", stored(found.digest)}},
               [&] {
                 const Totals right = reference_totals(graph, k);
                 return std::vector{right.count, right.star_vertices, stored(right.digest)};
               });
}

void Problem::save(const Save& save) const {
  const unsigned k = clique_size(save);
  const Totals& found = totals.host[0];
  AnswerTable(save, {"star_vertices", "count"}).row(found.star_vertices, found.count);
  AnswerTable table(save, {"vertex", "role", "star"}, "stars.csv");
  std::uint64_t number = 0;
  list_cliques(graph, k, count_to_list(save, found.count, "stars"),
               [&](std::span<const Vertex> clique) {
                 for (const Vertex v : clique) table.row(names.name(v), "clique", number);
                 for (const Vertex v : star_of(graph, clique))
                   table.row(names.name(v), "neighbor", number);
                 ++number;
               });
}

}  // namespace ksweep::graph::clique_stars

KSWEEP_PLUGIN(ksweep::graph::clique_stars::describe());
