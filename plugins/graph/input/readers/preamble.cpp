#include "readers/preamble.hpp"

#include "readers/layout.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {

Preamble read_preamble(std::string_view text) {
  Preamble preamble;
  Lines lines(text);
  for (std::string_view line; lines.next_content(line, "") && is_comment(line);) {
    Words words(line.substr(1));
    const std::string first = lower_case(words.word());
    const std::string second = lower_case(words.word());
    const std::string third = lower_case(words.word());
    if (line[0] == '%' && (first == "sym" || first == "asym" || first == "bip")) {
      // "% bip unweighted"
      preamble.konect = true;
      preamble.undirected = first != "asym";
      preamble.two_sided = first == "bip";
      preamble.has_arcs = first == "asym";
      preamble.is_dynamic = second == "dynamic";
      preamble.unweighted = second == "unweighted" || preamble.is_dynamic;
    } else if (preamble.konect && !preamble.edges && to_integer(second) && to_integer(third)) {
      // "% EDGES ROWS COLUMNS"
      preamble.edges = to_integer(first);
      preamble.edges_line = line;
    } else if (first == "nodes:" && third == "edges:") {
      // "# Nodes: 5 Edges: 7"
      preamble.edges = to_integer(words.word());
      preamble.edges_line = line;
    } else if (first == "undirected" && second.starts_with("graph")) {
      preamble.undirected = true;
    } else if (first == "directed" && second.starts_with("graph")) {
      preamble.has_arcs = true;
    }
  }
  preamble.has_arcs = preamble.has_arcs && !preamble.undirected;
  return preamble;
}

}  // namespace ksweep::graph
