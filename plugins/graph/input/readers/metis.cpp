// METIS: "vertices edges [format [weights a vertex]]", then a line of neighbours for each vertex.
// An empty line is a vertex; a comment is not.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "build.hpp"
#include "hash.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

struct Header {
  std::string_view line;
  Vertex vertices = 0;
  uint64_t edges = 0;
  uint64_t leading_numbers = 0;  // a vertex's size and weights, before its neighbours
  bool has_weights = false;
};

Header parse_header(Lines& lines) {
  Header header{.line = lines.rest()};
  if (!lines.next_content(header.line, "%#")) refuse(header.line, "no METIS header");
  Words words(header.line);
  const uint64_t vertices = words.integer("the number of vertices");
  header.edges = words.integer("the number of edges");
  header.vertices = checked_vertex_count(header.line, vertices, header.edges, lines.rest().size());
  const uint64_t code = words.at_end() ? 0 : words.integer("a format code");
  const uint64_t vertex_weights = words.at_end() ? 1 : words.integer("the weights of a vertex");
  if (code > 111 || code % 10 > 1 || code / 10 % 10 > 1 || !words.at_end()) {
    refuse(header.line, "{} is no METIS header; if this is an edge list, name it .el",
           shown(header.line));
  }
  header.has_weights = code % 10 == 1;
  header.leading_numbers = code / 100 + (code / 10 % 10) * std::max<uint64_t>(vertex_weights, 1);
  return header;
}

bool next_vertex(Lines& lines, std::string_view& line) {
  while (lines.next(line)) {
    line = trimmed(line);
    if (!line.starts_with('%') && !line.starts_with('#')) return true;
  }
  return false;
}

// The first vertex of each chunk, and at the end the number of vertex lines.
std::vector<uint64_t> first_vertices(const std::vector<std::string_view>& chunks) {
  std::vector<uint64_t> firsts(chunks.size() + 1);
  parallel_for(chunks.size(), [&](size_t i) {
    Lines lines(chunks[i]);
    uint64_t count = 0;
    for (std::string_view line; next_vertex(lines, line);) ++count;
    firsts[i + 1] = count;
  });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  return firsts;
}

struct Tally {
  uint64_t imbalance = 0;
  uint64_t loops = 0;
};

void parse_vertex(std::string_view line, uint64_t index, const Header& header, bool weighted,
                  EdgeSink& sink, Tally& tally) {
  if (line.empty()) return;
  if (index >= header.vertices) {
    refuse(line, "more lines than the header's {} vertices; in METIS an empty line is a vertex too",
           header.vertices);
  }
  const auto from = static_cast<Vertex>(index);
  Words words(line);
  for (uint64_t i = 0; i < header.leading_numbers; ++i) words.required("a vertex weight");
  while (!words.at_end()) {
    const Vertex to = words.vertex(header.vertices);
    const std::string_view weight = header.has_weights ? words.required("an edge weight") : "1";
    sink.add(from, to, weighted ? to_weight(weight) : 1);
    tally.imbalance += imbalance(from, to);
    tally.loops += from == to;
  }
}

// A lost or added empty line shifts every later vertex, and shows only as one-sided edges.
void refuse_one_sided_edge(std::string_view body, std::vector<EdgeBatch> arcs, Vertex count) {
  const Graph graph = build_graph(std::move(arcs), count, true);
  Lines lines(body);
  std::string_view line;
  for (Vertex v = 0; v < count && next_vertex(lines, line); ++v) {
    for (const Vertex w : graph.neighbours(v)) {
      if (std::ranges::binary_search(graph.neighbours(w), v)) continue;
      refuse(line,
             "vertex {0} lists {1}, but {1} does not list {0}; METIS needs both, and an empty line "
             "for each isolated vertex",
             v + 1, w + 1);
    }
  }
}

}  // namespace

RawGraph read_metis(std::string_view text, const LoadOptions& options) {
  Lines after_header(text);
  const Header header = parse_header(after_header);
  const std::vector<std::string_view> chunks = split_into_chunks(after_header.rest());
  const std::vector<uint64_t> firsts = first_vertices(chunks);

  EdgeCollector collector(options.weighted);
  std::atomic<uint64_t> total_imbalance = 0;
  std::atomic<uint64_t> loops = 0;
  parallel_for(chunks.size(), [&](size_t i) {
    Lines lines(chunks[i]);
    Tally tally;
    uint64_t index = firsts[i];
    for (std::string_view line; next_vertex(lines, line); ++index) {
      parse_vertex(line, index, header, options.weighted, collector.sink(), tally);
    }
    total_imbalance += tally.imbalance;
    loops += tally.loops;
  });
  RawGraph raw{.batches = collector.take(),
               .names = {.count = header.vertices, .first = 1},
               .report = {.format = "METIS"},
               .undirected = true,
               .has_weights = header.has_weights,
               .lists_both_ends = true};

  // Writers differ on whether a loop counts as an edge.
  const uint64_t edges = (count_edges(raw.batches) - loops) / 2;
  const bool counts_agree = header.edges >= edges && header.edges <= edges + loops;
  const bool lists_arcs = total_imbalance != 0 && header.edges == count_edges(raw.batches);
  if (firsts.back() < header.vertices) {
    if (!counts_agree && !lists_arcs)
      check_declared(header.line, header.vertices, firsts.back(), "vertices");
    raw.report.notes.push_back(fmt::format("the last {} vertices have no lines; read as isolated",
                                           header.vertices - firsts.back()));
  }
  if (lists_arcs) {
    if (!options.directed && !options.follows_arcs) {
      refuse(header.line, "the header counts one-way arcs, as GAP's files do; read it as directed");
    }
    raw.undirected = raw.lists_both_ends = false;
    raw.has_arcs = true;
    return raw;
  }
  if (total_imbalance != 0)
    refuse_one_sided_edge(after_header.rest(), raw.batches, header.vertices);
  if (!counts_agree) check_declared(header.line, header.edges, edges, "edges");
  return raw;
}

}  // namespace ksweep::graph
