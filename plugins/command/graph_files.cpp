#include "graph_files.hpp"

#include <fmt/core.h>

#include <iostream>
#include <ksweep/graph/save.hpp>
#include <map>

namespace ksweep::command {
namespace {

namespace fs = std::filesystem;

bool is_set(const Context& context, const char* name) {
  if (!context.has(name)) return false;
  for (const ksweep_value& param : context.params()) {
    if (param.name != std::string_view(name) || param.type == KSWEEP_BOOLEAN) continue;
    fail(name, " must be true or false");
  }
  return context.flag(name);
}

// A program may have a parameter of this name for its own ends, such as a matrix's size.
std::string table_columns(const Context& context) {
  for (const ksweep_value& param : context.params()) {
    if (param.name == std::string_view("columns") && param.type == KSWEEP_TEXT &&
        std::string_view(param.text).find(':') != std::string_view::npos)
      return param.text;
  }
  return "";
}

graph::LoadOptions options_for(const Context& context, const std::string& extension) {
  using Weights = graph::OutputFormat::Weights;
  const Weights weights = graph::output_format("graph" + extension).weights;
  return {.seed = context.seed(),
          .directed = is_set(context, "directed"),
          .weighted = weights == Weights::always ||
                      (weights == Weights::optional && is_set(context, "weighted")),
          .follows_arcs = context.is_unsettled("directed"),
          .columns = table_columns(context)};
}

std::string columns_and_flags(const Context& context) {
  return fmt::format("{} {} {} {}", table_columns(context), is_set(context, "directed"),
                     context.is_unsettled("directed"), is_set(context, "weighted"));
}

// A program that reads whole numbers stops at the first fraction, or cuts it off, and goes on with
// what it has.
void require_readable_weights(const Context& context, const graph::Graph& graph,
                              const std::string& extension, bool is_for_gap) {
  const std::optional<graph::Weight> weight = graph::first_real_weight(graph);
  if (!weight || extension.starts_with(".csv") || is_set(context, "real_weights")) return;
  if (extension.starts_with(".mtx") && !is_for_gap) return;  // its header says "real"
  fail(context.text("graph"), " has the weight ", fmt::format("{}", *weight), ", but ",
       is_for_gap ? "GAP reads" : "programs that take " + extension + " files read",
       " whole numbers below 2^31; scale the weights, or set real_weights = true if this program "
       "reads any number");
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

std::string GraphFiles::convert(Setup& setup, const std::string& extension, bool is_for_gap) {
  if (!folder_) folder_.emplace("command-graphs");
  if (fs::exists(path(extension))) return path(extension);
  const std::string spec = setup.text("graph");
  try {
    const auto [graph, names, report] = graph::load_graph(spec, options_for(setup, extension));
    if (graph.is_directed()) setup.settle("directed", true);
    if (!report.summary().empty()) {
      std::cerr << spec + ": " + report.summary() + '\n';
      setup.note("graph", report.remarks());
    }
    require_readable_weights(setup, graph, extension, is_for_gap);
    // Each tuned value is a problem of its own, and all are open at once.
    static std::map<std::string, std::string> latest_copies;
    std::string& copy = latest_copies[fmt::format("{} {} {} {} {}", extension, is_for_gap,
                                                  setup.seed(), spec, columns_and_flags(setup))];
    std::error_code is_gone;
    fs::create_hard_link(copy, path(extension), is_gone);
    if (is_gone) {
      graph::save_graph(graph, names, path(extension),
                        is_for_gap ? graph::Dialect::gap : graph::Dialect::standard);
    }
    copy = path(extension);
    names_ = names;
    setup.hash_input(graph.offset_array().data(), graph.offset_array().size_bytes());
    setup.hash_input(graph.neighbour_array().data(), graph.neighbour_array().size_bytes());
    setup.work(static_cast<double>(graph.edge_count()), "edges");
  } catch (const graph::NotEnoughMemory& shortage) {
    out_of_memory(shortage.what());
  }
  return path(extension);
}

std::string GraphFiles::number_of(const std::string& vertex) const {
  if (!names_) fail("{vertex.NAME} needs the graph in the command too, as {graph.sg}");
  const std::optional<graph::Vertex> number = names_->find(vertex);
  if (!number) fail("the graph has no vertex named '", vertex, "'; give a name from its file");
  return std::to_string(*number);
}

}  // namespace ksweep::command
