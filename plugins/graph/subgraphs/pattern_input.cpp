// The three ways to give a pattern: a name, its edges, or a graph file.
#include <algorithm>
#include <filesystem>
#include <ksweep/graph/load.hpp>
#include <ksweep/sdk/failure.hpp>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include "pattern.hpp"

namespace ksweep::graph::subgraphs {
namespace {

constexpr std::uintmax_t most_bytes = 1 << 16;

constexpr std::pair<std::string_view, std::string_view> named_patterns[] = {
    {"wedge", "0-1 1-2"},
    {"triangle", "0-1 1-2 2-0"},
    {"claw", "0-1 0-2 0-3"},
    {"tailed_triangle", "0-1 1-2 2-0 2-3"},
    {"diamond", "0-1 0-2 1-2 0-3 1-3"},
    {"fork", "0-1 0-2 0-3 3-4"},
    {"cricket", "0-1 1-2 2-0 0-3 0-4"},
    {"bull", "0-1 1-2 2-0 0-3 1-4"},
    {"tadpole", "0-1 1-2 2-0 2-3 3-4"},
    {"banner", "0-1 1-2 2-3 3-0 0-4"},
    {"bowtie", "0-1 1-2 2-0 0-3 3-4 4-0"},
    {"dart", "0-1 0-2 1-2 0-3 1-3 0-4"},
    {"kite", "0-1 0-2 1-2 0-3 1-3 3-4"},
    {"house", "0-1 1-2 2-3 3-0 0-4 1-4"},
    {"k23", "0-2 0-3 0-4 1-2 1-3 1-4"},
    {"book", "0-1 0-2 0-3 0-4 1-2 1-3 1-4"},
    {"tailed_clique", "0-1 0-2 0-3 1-2 1-3 2-3 3-4"},
    {"gem", "0-1 0-2 0-3 0-4 1-2 2-3 3-4"},
    {"diamond_wedge", "0-2 0-3 0-4 1-2 1-3 1-4 2-3"},
    {"hatted_clique", "0-1 0-2 0-3 1-2 1-3 2-3 0-4 1-4"},
    {"almost_clique", "0-1 0-2 1-2 0-3 1-3 2-3 0-4 1-4 2-4"},
    {"prism", "0-1 1-2 2-0 3-4 4-5 5-3 0-3 1-4 2-5"},
    {"k33", "0-3 0-4 0-5 1-3 1-4 1-5 2-3 2-4 2-5"},
    {"octahedron", "0-1 1-2 2-3 3-0 0-4 1-4 2-4 3-4 0-5 1-5 2-5 3-5"}};

struct Family {
  std::string_view name;
  unsigned least_size;
  bool (*joins)(unsigned a, unsigned b, unsigned last);  // for a < b
};

constexpr Family families[] = {
    {"path", 2, [](unsigned a, unsigned b, unsigned) { return b == a + 1; }},
    {"cycle", 3, [](unsigned a, unsigned b, unsigned last) { return b == a + 1 || b == a + last; }},
    {"star", 2, [](unsigned a, unsigned, unsigned) { return a == 0; }},
    {"wheel", 4,
     [](unsigned a, unsigned b, unsigned last) {
       return a == 0 || b == a + 1 || (a == 1 && b == last);
     }},
    {"clique", 2, [](unsigned, unsigned, unsigned) { return true; }}};

[[noreturn]] void refuse_size(const std::string& text) {
  fail("the pattern '", text, "' has more than ", most_vertices,
       " vertices, the most that can be matched; the kernel `cliques` counts larger cliques");
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

LabelledPattern from_edges(std::string text) {
  const std::string written = text;
  std::ranges::replace(text, ',', ' ');
  std::vector<std::pair<std::string, std::string>> edges;
  std::vector<std::string> labels;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const size_t dash = word.find('-');
    if (std::ranges::count(word, '-') != 1 || dash == 0 || dash + 1 == word.size()) {
      fail("'", word, "' in the pattern is no edge; write edges as \"0-1 1-2 2-0\"");
    }
    const auto& [a, b] = edges.emplace_back(word.substr(0, dash), word.substr(dash + 1));
    if (a == b) fail("the pattern's edge ", word, " is a loop, which a simple graph never has");
    for (const std::string& label : {a, b}) {
      if (std::ranges::count(labels, label) == 0) labels.push_back(label);
    }
    if (labels.size() > most_vertices) refuse_size(written);
  }
  std::ranges::sort(labels);
  const auto number = [&](const std::string& label) {
    return static_cast<unsigned>(std::ranges::find(labels, label) - labels.begin());
  };
  Pattern pattern{static_cast<unsigned>(labels.size())};
  for (const auto& [a, b] : edges) pattern.add_edge(number(a), number(b));
  return {pattern, labels};
}

std::optional<LabelledPattern> from_family(const Family& family, const std::string& name) {
  if (!name.starts_with(family.name)) return std::nullopt;
  const std::string digits = name.substr(family.name.size());
  if (!is_number(digits)) return std::nullopt;
  if (digits.size() > 2 || std::stoul(digits) > most_vertices) refuse_size(name);
  LabelledPattern made{{static_cast<unsigned>(std::stoul(digits))}, {}};
  if (made.pattern.size < family.least_size) {
    fail("there is no pattern '", name, "'; a ", family.name, " has at least ", family.least_size,
         " vertices");
  }
  for (unsigned b = 0; b < made.pattern.size; ++b) {
    made.labels.push_back(std::to_string(b));
    for (unsigned a = 0; a < b; ++a) {
      if (family.joins(a, b, made.pattern.size - 1)) made.pattern.add_edge(a, b);
    }
  }
  return made;
}

LabelledPattern from_name(const std::string& name) {
  std::string known;
  for (const Family& family : families) {
    if (const auto made = from_family(family, name)) return *made;
    known.append(family.name).append("N, ");
  }
  for (const auto& [listed, edges] : named_patterns) {
    if (listed == name) return from_edges(std::string(edges));
    known.append(listed).append(", ");
  }
  fail("there is no pattern '", name, "'; give one of ", known,
       "edges as \"0-1 1-2 2-0\", or a file as ./", name);
}

LabelledPattern from_file(const std::string& path) {
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) > most_bytes) {
    fail("the pattern '", path, "' must be a file of at most ", most_bytes, " bytes, with up to ",
         most_vertices, " vertices");
  }
  const LoadedGraph loaded = load_graph(path);
  if (loaded.graph.vertex_count() > most_vertices) refuse_size(path);
  if (loaded.report.self_loops != 0) {
    fail("the pattern '", path, "' has a loop, which a simple graph never has");
  }
  LabelledPattern made{{loaded.graph.vertex_count()}, {}};
  for (Vertex v = 0; v < made.pattern.size; ++v) {
    made.labels.push_back(loaded.names.name(v));
    for (const Vertex other : loaded.graph.neighbours(v)) made.pattern.add_edge(v, other);
  }
  return made;
}

}  // namespace

LabelledPattern read_pattern(const std::string& text) {
  const auto has_any = [&](const char* marks) { return text.find_first_of(marks) != text.npos; };
  LabelledPattern read = has_any("./")   ? from_file(text)
                         : has_any("- ") ? from_edges(text)
                                         : from_name(text);
  const Pattern& pattern = read.pattern;
  if (pattern.edge_count() == 0) fail("the pattern '", text, "' has no edge; give it one");
  if (!pattern.is_connected()) {
    const unsigned apart = first_of(~pattern.component(0, pattern.vertices()));
    fail("the pattern '", text, "' is not connected: no path joins ", read.labels[0], " and ",
         read.labels[apart], "; join them, or count each part alone");
  }
  return read;
}

}  // namespace ksweep::graph::subgraphs
