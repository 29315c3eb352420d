// NetworkX's adjacency lists: each line is a vertex, and then some of its neighbours.
#include <algorithm>

#include "readers/fields.hpp"
#include "readers/numbering.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {

// write_adjlist puts the command, the time and the graph's name above them.
bool starts_as_adjacency_list(std::string_view text) {
  Lines lines(text);
  std::string_view line;
  return lines.next(line) && line.starts_with('#') && lines.next(line) &&
         line.starts_with("# GMT ");
}

RawGraph read_adjacency_list(std::string_view text, const LoadOptions& options) {
  char separator = ' ';
  Row row;
  Lines first_lines(text);
  std::string_view first;
  for (int looked = 0; looked < 200 && first_lines.next_content(first, "#"); ++looked) {
    for (const char other : {'\t', ',', ';', '|'}) {
      if (separator == ' ' && split_row(first, other, row, false) && row.size() > 1)
        separator = other;
    }
  }
  NameTable table;
  const auto parse = [&](Lines lines, EdgeSink& sink) {
    std::vector<std::string_view> names;
    std::vector<size_t> ends;
    Row fields;
    for (std::string_view line; lines.next_content(line, "#"); ends.push_back(names.size())) {
      if (!split_row(line, separator, fields, false) || fields.back().text.starts_with('{')) {
        refuse(line, "{} is no list of vertices; save the graph with write_edgelist", shown(line));
      }
      for (const Field& field : fields) {
        if (!field.text.empty()) names.push_back(field.text);
      }
    }
    const std::vector<Vertex> tickets = table.tickets(names);
    for (size_t start = 0; const size_t end : ends) {
      for (size_t i = start + 1; i < end; ++i) sink.add(tickets[start], tickets[i], 1);
      start = end;
    }
  };
  RawGraph raw{.batches = parse_in_parallel(text, options.weighted, parse),
               .report = {.format = "adjacency list"}};
  raw.names = table.renumber(raw.batches);
  if (raw.names.count == 0) refuse({}, "no vertices, only comments; is the file cut off?");
  return raw;
}

}  // namespace ksweep::graph
