// Matrix Market coordinate files: a banner, "rows columns entries", then "row column [value]".
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr std::string_view comment_marks = "%#";

struct Banner {
  bool has_values = false;
  bool symmetric = false;
};

// The rest of the banner's line, from the word MatrixMarket on.
std::optional<std::string_view> find_banner(std::string_view text) {
  Lines lines(text);
  for (std::string_view line; lines.next_content(line, "");) {
    if (comment_marks.find(line[0]) == std::string_view::npos) break;
    line.remove_prefix(std::min(line.find_first_not_of("% "), line.size()));
    if (lower_case(Words(line).word()) == "matrixmarket") return line;
  }
  return std::nullopt;
}

Banner parse_banner(std::string_view line, const LoadOptions& options) {
  Words words(line);
  words.word();
  const std::string object = lower_case(words.word());
  const std::string storage = lower_case(words.word());
  const std::string field = lower_case(words.word());
  const std::string symmetry = lower_case(words.word());
  if (object != "matrix" || storage != "coordinate") {
    refuse(line, "only a 'matrix coordinate' file is a graph, and this is {}; save it as sparse",
           shown(object + " " + storage));
  }
  if (field != "pattern" && field != "integer" && field != "real" && field != "double" &&
      field != "unsigned-integer" && field != "complex") {
    refuse(line, "unknown field {}; expected pattern, integer, real or complex", shown(field));
  }
  if (symmetry != "general" && symmetry != "symmetric" && symmetry != "skew-symmetric" &&
      symmetry != "hermitian") {
    refuse(line, "unknown symmetry {}; expected general, symmetric, skew-symmetric or hermitian",
           shown(symmetry));
  }
  if (options.weighted && (field == "complex" || symmetry == "skew-symmetric")) {
    refuse(line, "the values of a {} {} matrix cannot be weights", field, symmetry);
  }
  return {.has_values = field != "pattern", .symmetric = symmetry != "general"};
}

// Without a banner, the first entry shows whether there are values.
Banner guess_banner(Lines entries) {
  std::string_view line;
  if (!entries.next_content(line, comment_marks)) return {};
  Words words(line);
  words.word();
  words.word();
  return {.has_values = !words.at_end()};
}

// The first number of a line of sizes for a square matrix; 0 for any other line.
uint64_t order_in(std::string_view line) {
  Words words(line);
  const auto rows = to_integer(words.word());
  const bool is_square = rows && rows == to_integer(words.word());
  return is_square && to_integer(words.word()) && words.at_end() ? *rows : 0;
}

// Some files hide their sizes in the last comment, so that they pass for edge lists too.
void find_sizes_in_comment(std::string_view text, std::string_view& header, Lines& entries) {
  std::string_view comment;
  Lines comments(text.substr(0, header.data() - text.data()));
  for (std::string_view line; comments.next_content(line, "");) comment = line.substr(1);
  if (order_in(comment) == 0 || order_in(header) > 1 || order_in(comment) == order_in(header))
    return;
  entries = Lines(text.substr(header.data() - text.data()));
  header = comment;
}

void parse_entries(Lines lines, Vertex count, bool has_values, bool weighted, EdgeSink& sink) {
  uint64_t numbers[] = {0, 0, 1};
  for (std::string_view line;;) {
    if (lines.next_numbers(line, std::span(numbers, has_values ? 3 : 2), ' ')) {
      if (numbers[0] - 1 < count && numbers[1] - 1 < count) {
        sink.add(numbers[0] - 1, numbers[1] - 1, static_cast<Weight>(numbers[2]));
        continue;
      }
    } else if (!lines.next_content(line, comment_marks)) {
      return;
    }
    Words words(line);
    const Vertex from = words.vertex(count);
    const Vertex to = words.vertex(count);
    const std::string_view value = has_values ? words.required("the value") : "1";
    sink.add(from, to, weighted ? to_weight(value) : 1);
  }
}

}  // namespace

bool starts_as_matrix_market(std::string_view text) { return find_banner(text).has_value(); }

RawGraph read_matrix_market(std::string_view text, const LoadOptions& options) {
  RawGraph raw{.report = {.format = "Matrix Market"}};
  Lines lines(text);
  std::string_view header;
  if (!lines.next_content(header, comment_marks)) {
    refuse(lines.rest(), "the file ends before its line of sizes; it is cut off");
  }
  find_sizes_in_comment(text, header, lines);
  const auto banner_line = find_banner(text);
  const Banner banner = banner_line ? parse_banner(*banner_line, options) : guess_banner(lines);
  Words sizes(header);
  if (!banner_line) {
    Words probe(header);
    if (probe.word() != probe.word() || probe.at_end()) {
      refuse(header,
             "no %%MatrixMarket banner or line of sizes; if this is an edge list, name it .el");
    }
    raw.report.notes.emplace_back("no Matrix Market banner; read as a general matrix");
  }
  const uint64_t rows = sizes.integer("the number of rows");
  const uint64_t columns = sizes.integer("the number of columns");
  const uint64_t entries = sizes.integer("the number of entries");
  if (rows != columns) {
    refuse(header, "the matrix is {} by {}, and only a square one is a graph", rows, columns);
  }
  const Vertex count = checked_vertex_count(header, rows, entries, lines.rest().size());

  raw.batches = parse_in_parallel(lines.rest(), options.weighted, [&](Lines part, EdgeSink& sink) {
    parse_entries(part, count, banner.has_values, options.weighted, sink);
  });
  check_declared(header, entries, count_edges(raw.batches), "entries");
  raw.names = {.count = count, .first = 1};
  raw.undirected = banner.symmetric;
  raw.has_weights = banner.has_values;
  return raw;
}

}  // namespace ksweep::graph
