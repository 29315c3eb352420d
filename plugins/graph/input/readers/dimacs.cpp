// DIMACS: "p KIND vertices edges", then arcs "a from to weight" or edges "e from to [weight]".
// The PACE challenge's .gr files are the same without the letter.
#include <atomic>

#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr std::string_view comment_marks = "cC%#";

bool is_problem_line(std::string_view line) {
  Words words(line);
  return lower_case(words.word()) == "p" && !to_real(words.word()) && !words.at_end() &&
         is_digit(words.word()[0]) && !words.at_end();
}

}  // namespace

bool starts_as_dimacs(std::string_view text) {
  std::string_view line;
  return Lines(text).next_content(line, comment_marks) && is_problem_line(line);
}

RawGraph read_dimacs(std::string_view text, const LoadOptions& options) {
  Lines lines(text);
  std::string_view header = text;
  if (!lines.next_content(header, comment_marks) || !is_problem_line(header)) {
    refuse(
        header,
        "expected a DIMACS line such as 'p edge VERTICES EDGES' but found {}; if this is an edge "
        "list, name it .el",
        shown(header));
  }
  Words sizes(header);
  sizes.word();
  const std::string kind = lower_case(sizes.word());
  if (kind == "cnf" || kind == "wcnf" || kind == "min") {
    refuse(header, "a DIMACS '{}' problem is not a plain graph", kind);
  }
  const uint64_t vertices = sizes.integer("the number of vertices");
  const uint64_t edges = sizes.integer("the number of edges");
  const Vertex count = checked_vertex_count(header, vertices, edges, lines.rest().size());

  std::atomic<bool> has_arcs = false;
  std::atomic<bool> has_weights = false;
  const auto parse_line = [&](std::string_view line, EdgeSink& sink) {
    Words words(line);
    const std::string_view tag = is_digit(line[0]) ? "e" : words.word();
    if (tag == "n" || tag == "v") return;  // a vertex's weight or place
    const bool is_arc = tag == "a" || tag == "A";
    if (!is_arc && tag != "e" && tag != "E") {
      refuse(line, "expected a line that starts with a, e or c but found {}", shown(line));
    }
    const Vertex from = words.vertex(count);
    const Vertex to = words.vertex(count);
    const std::string_view weight = kind == "sp" ? words.required("the weight") : words.word();
    if (is_arc && !has_arcs) has_arcs = true;
    if (!weight.empty() && !has_weights) has_weights = true;
    sink.add(from, to, options.weighted && !weight.empty() ? to_weight(weight) : 1);
  };
  const auto parse = [&](Lines part, EdgeSink& sink) {
    for (std::string_view line; part.next_content(line, comment_marks);) parse_line(line, sink);
  };
  RawGraph raw{.batches = parse_in_parallel(lines.rest(), options.weighted, parse),
               .names = {.count = count, .first = 1},
               .report = {.format = "DIMACS"},
               .undirected = !has_arcs,
               .has_arcs = has_arcs,
               .has_weights = has_weights};
  const uint64_t found = count_edges(raw.batches);
  if (found > 0 && found % 2 == 0 && found / 2 == edges) {
    raw.report.notes.emplace_back("twice as many edge lines as the header declares");
  } else if (!has_arcs && found * 2 == edges && found > 0 && is_line_end(text.back())) {
    raw.report.notes.emplace_back("the header counts each edge twice, or half the file is missing");
  } else {
    check_declared(header, edges, found, "edges");
  }
  return raw;
}

}  // namespace ksweep::graph
