#include "graph_files.hpp"

#include <iostream>
#include <ksweep/graph/save.hpp>

namespace ksweep::command {
namespace {

namespace fs = std::filesystem;

graph::LoadOptions options_for(const Context& context, const std::string& extension) {
  const auto is_set = [&](const char* name) {
    if (!context.has(name)) return false;
    for (const ksweep_value& param : context.params()) {
      if (param.name != std::string_view(name) || param.type == KSWEEP_BOOLEAN) continue;
      fail(name, " must be true or false");
    }
    return context.flag(name);
  };
  using Weights = graph::OutputFormat::Weights;
  const Weights weights = graph::output_format("graph" + extension).weights;
  return {.seed = context.seed(),
          .directed = is_set("directed"),
          .weighted =
              weights == Weights::always || (weights == Weights::optional && is_set("weighted"))};
}

}  // namespace

std::string GraphFiles::check(const Context& context, const std::string& extension) {
  const std::string spec = context.text("graph");
  if (spec == no_graph) {
    fail("{graph", extension,
         "} needs a graph; add one to the sweep's params, as graph = \"kron:20\"");
  }
  graph::check_spec(spec, options_for(context, extension));
  return "graph" + extension;
}

std::string GraphFiles::convert(Setup& setup, const std::string& extension) {
  if (!folder_) folder_.emplace("command-graphs");
  if (fs::exists(path(extension))) return path(extension);
  const std::string spec = setup.text("graph");
  try {
    const auto [graph, names, report] = graph::load_graph(spec, options_for(setup, extension));
    if (!report.summary().empty()) std::cerr << spec + ": " + report.summary() + '\n';
    graph::save_graph(graph, names, path(extension));
    setup.hash_input(graph.offset_array().data(), graph.offset_array().size_bytes());
    setup.hash_input(graph.neighbour_array().data(), graph.neighbour_array().size_bytes());
    setup.work(static_cast<double>(graph.edge_count()), "edges");
  } catch (const graph::NotEnoughMemory& shortage) {
    out_of_memory(shortage.what());
  }
  return path(extension);
}

}  // namespace ksweep::command
