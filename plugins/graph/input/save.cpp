#include "ksweep/graph/save.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "output.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"
#include "support/files.hpp"

namespace ksweep::graph {
namespace {

using Weights = OutputFormat::Weights;

struct Job {
  const Graph& graph;
  const VertexNames& names;
  bool weighted;
  Output& output;
  Dialect dialect = Dialect::standard;

  bool adds_loop(Vertex v) const {
    return dialect == Dialect::gap && v + 1 == graph.vertex_count() && graph.degree(v) == 0;
  }
  Weight weight(EdgeIndex i) const {
    return graph.weight_array().empty() ? 1 : graph.weight_array()[i];
  }
};

bool fits_int32(Weight weight) { return weight <= INT32_MAX && weight == std::floor(weight); }

void append(std::string& text, uint64_t number, char after) {
  char digits[24];
  char* const end = std::to_chars(digits, digits + 20, number).ptr;
  *end = after;
  text.append(digits, end + 1 - digits);
}

void append_weight(std::string& text, Weight weight, char after) {
  if (fits_int32(weight)) return append(text, static_cast<uint64_t>(weight), after);
  text += fmt::format("{}{}", weight, after);
}

enum class Half { lower, upper, both };

// A line for each arc, or for an undirected graph's arcs in `half` of the adjacency matrix.
template <class AppendVertex>
void write_lines(const Job& job, Half half, std::string_view prefix, char separator,
                 const AppendVertex& append_vertex) {
  const Graph& graph = job.graph;
  if (graph.is_directed()) half = Half::both;
  job.output.write_vertices(graph, [&](Vertex v, std::string& text) {
    const auto append_arc = [&](Vertex w, Weight weight) {
      text += prefix;
      append_vertex(text, v, separator);
      append_vertex(text, w, job.weighted ? separator : '\n');
      if (job.weighted) append_weight(text, weight, '\n');
    };
    for (EdgeIndex i = graph.offset_array()[v]; i < graph.offset_array()[v + 1]; ++i) {
      const Vertex w = graph.neighbour_array()[i];
      if (half != (w < v ? Half::upper : Half::lower)) append_arc(w, job.weight(i));
    }
    if (job.adds_loop(v)) append_arc(v, 1);
  });
}

void append_from_1(std::string& text, Vertex v, char after) { append(text, v + 1UL, after); }

void write_edge_list(const Job& job) {
  write_lines(job, job.dialect == Dialect::gap ? Half::both : Half::upper, "", ' ', append);
}

void write_csv(const Job& job) {
  job.output.write(job.weighted ? "source,target,weight\n" : "source,target\n");
  const bool quoted = !job.names.words.empty() || job.names.two_sided;
  write_lines(job, Half::upper, "", ',', [&](std::string& text, Vertex v, char after) {
    if (quoted) text += '"';
    for (const char c : job.names.name(v)) text.append(c == '"' ? 2 : 1, c);
    if (quoted) text += '"';
    text += after;
  });
}

void write_matrix_market(const Job& job) {
  const Graph& graph = job.graph;
  const bool whole = std::ranges::all_of(graph.weight_array(), fits_int32);
  job.output.write(fmt::format("%%MatrixMarket matrix coordinate {} {}\n{} {} {}\n",
                               !job.weighted ? "pattern"
                               : whole       ? "integer"
                                             : "real",
                               graph.is_directed() ? "general" : "symmetric", graph.vertex_count(),
                               graph.vertex_count(), graph.edge_count()));
  write_lines(job, Half::lower, "", ' ', append_from_1);
}

void write_dimacs(const Job& job) {
  job.output.write(
      fmt::format("p sp {} {}\n", job.graph.vertex_count(), job.graph.neighbour_array().size()));
  write_lines(job, Half::both, "a ", ' ', append_from_1);
}

void write_metis(const Job& job) {
  const Graph& graph = job.graph;
  if (graph.is_directed()) refuse({}, "METIS cannot hold a directed graph; use .mtx or .gr");
  job.output.write(
      fmt::format("{} {}{}\n", graph.vertex_count(), graph.edge_count(), job.weighted ? " 1" : ""));
  job.output.write_vertices(graph, [&](Vertex v, std::string& text) {
    for (EdgeIndex i = graph.offset_array()[v]; i < graph.offset_array()[v + 1]; ++i) {
      append_from_1(text, graph.neighbour_array()[i], ' ');
      if (job.weighted) append_weight(text, job.weight(i), ' ');
    }
    if (job.adds_loop(v)) text += fmt::format("{} {}", v + 1UL, job.weighted ? "1 " : "");
    // GAP's reader loses a line's last number unless a blank follows it.
    text += '\n';
  });
}

void write_serialized_lists(const Job& job) {
  const Graph& graph = job.graph;
  job.output.write(bytes_of(graph.offset_array()));
  if (!job.weighted) return job.output.write(bytes_of(graph.neighbour_array()));
  job.output.write_vertices(graph, [&](Vertex v, std::string& bytes) {
    for (EdgeIndex i = graph.offset_array()[v]; i < graph.offset_array()[v + 1]; ++i) {
      if (!fits_int32(job.weight(i))) {
        refuse({}, ".wsg holds only 32-bit whole weights, and {} is none; use .wel or .mtx",
               job.weight(i));
      }
      const uint32_t arc[] = {graph.neighbour_array()[i], static_cast<uint32_t>(job.weight(i))};
      bytes += bytes_of<uint32_t>(arc);
    }
  });
}

void write_serialized(const Job& job) {
  const Graph& graph = job.graph;
  const uint64_t sizes[] = {graph.neighbour_array().size(), graph.vertex_count()};
  job.output.write(std::string(1, graph.is_directed() ? 1 : 0).append(bytes_of<uint64_t>(sizes)));
  write_serialized_lists(job);
  if (graph.is_directed()) {
    write_serialized_lists({graph.transposed(), job.names, job.weighted, job.output});
  }
}

struct Writer {
  std::string_view extension;
  OutputFormat format;
  void (*write)(const Job&);
};

constexpr Writer writers[] = {
    {".sg", {Weights::never, true, false}, write_serialized},
    {".wsg", {Weights::always, true, false}, write_serialized},
    {".mtx", {Weights::optional, true, false}, write_matrix_market},
    {".el", {Weights::never, false, false}, write_edge_list},
    {".wel", {Weights::always, false, false}, write_edge_list},
    {".gr", {Weights::always, true, false}, write_dimacs},
    {".graph", {Weights::optional, true, false}, write_metis},
    {".csv", {Weights::optional, false, true}, write_csv},
};

const Writer& writer_for(const std::string& path) {
  const std::string extension = format_extension(path);
  std::string known;
  for (const Writer& writer : writers) {
    if (writer.extension == extension) return writer;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", writer.extension);
  }
  throw InputError(
      fmt::format("{}: unknown output format; end the name in one of {}", path, known));
}

}  // namespace

OutputFormat output_format(const std::string& path) { return writer_for(path).format; }

std::optional<Weight> first_real_weight(const Graph& graph) {
  const auto weights = graph.weight_array();
  const auto found = std::ranges::find_if_not(weights, fits_int32);
  return found != weights.end() ? std::optional(*found) : std::nullopt;
}

void save_graph(const Graph& graph, const VertexNames& names, const std::string& path,
                Dialect dialect) {
  const auto& [extension, format, write] = writer_for(path);
  const bool weighted = format.weights == Weights::always ||
                        (format.weights == Weights::optional && !graph.weight_array().empty());
  try {
    if (graph.edge_count() == 0 && !format.keeps_isolated_vertices) {
      refuse({}, "the graph has no edges, so this file would be empty; use .mtx or .sg");
    }
    Output output(path);
    write({graph, names, weighted, output, dialect});
    output.commit();
  } catch (const Fault& fault) {
    throw InputError(fmt::format("{}: {}", path, fault.what()));
  }
}

}  // namespace ksweep::graph
