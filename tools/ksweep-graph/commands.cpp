#include "commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ksweep/graph/save.hpp>
#include <nlohmann/json.hpp>

namespace ksweep::graph {
namespace {

size_t count_isolated(const Graph& graph) {
  std::vector<bool> has_edge(graph.vertex_count());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) has_edge[v] = graph.degree(v) > 0;
  if (graph.is_directed()) {
    for (const Vertex target : graph.neighbour_array()) has_edge[target] = true;
  }
  return std::count(has_edge.begin(), has_edge.end(), false);
}

nlohmann::ordered_json describe(const LoadedGraph& loaded) {
  const auto& [graph, names, report] = loaded;
  nlohmann::ordered_json facts = {
      {"format", report.format},          {"directed", graph.is_directed()},
      {"vertices", graph.vertex_count()}, {"edges", graph.edge_count()},
      {"max_degree", graph.max_degree()}, {"isolated_vertices", count_isolated(graph)}};
  if (!graph.weight_array().empty()) {
    const auto [lightest, heaviest] = std::ranges::minmax(graph.weight_array());
    facts["min_weight"] = lightest;
    facts["max_weight"] = heaviest;
  }
  facts["dropped_self_loops"] = report.self_loops;
  facts["dropped_repeats"] = report.repeated_edges;
  facts["from_cache"] = report.from_cache;
  return facts;
}

void tell(const std::string& path, const std::string& message) {
  if (!message.empty()) fmt::print(stderr, "{}: {}\n", path, message);
}

}  // namespace

void print_info(const std::string& spec, const LoadOptions& options, bool as_json) {
  const LoadedGraph loaded = load_graph(spec, options);
  nlohmann::ordered_json facts = describe(loaded);
  if (as_json) {
    facts["notes"] = loaded.report.notes;
    fmt::print("{}\n", facts.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    return;
  }
  for (const auto& fact : facts.items()) {
    const auto& value = fact.value();
    fmt::print("{:<20}{}\n", fact.key(),
               value.is_string() ? value.get<std::string>() : value.dump());
  }
  for (const std::string& note : loaded.report.notes) fmt::print("{:<20}{}\n", "note", note);
}

void convert(const std::string& spec, LoadOptions options, const std::string& output) {
  const OutputFormat format = output_format(output);
  std::error_code missing;
  if (std::filesystem::equivalent(spec, output, missing)) {
    throw InputError(output + ": this is the input; name another file for the output");
  }
  if (options.weighted && format.weights == OutputFormat::Weights::never) {
    throw InputError(output + ": this format holds no weights; use .wsg, .wel or .mtx");
  }
  options.weighted |= format.weights == OutputFormat::Weights::always;

  const auto [graph, names, report] = load_graph(spec, options);
  tell(spec, report.summary());
  save_graph(graph, names, output);
  tell(output, fmt::format("{} vertices, {} edges", graph.vertex_count(), graph.edge_count()));
  if (!format.keeps_names && (!names.words.empty() || !names.numbers.empty())) {
    tell(output, "the vertices are renumbered in the order of their names; .csv keeps names");
  }
  if (const std::optional<Weight> weight = first_real_weight(graph)) {
    tell(output,
         fmt::format(
             "it has weights such as {}, which GAP and other readers of 32-bit integers get wrong",
             *weight));
  }
  const size_t lost = format.keeps_isolated_vertices ? 0 : count_isolated(graph);
  if (lost > 0) {
    tell(output, fmt::format("isolated vertices ({}) are left out; .mtx and .sg keep them", lost));
  }
}

}  // namespace ksweep::graph
