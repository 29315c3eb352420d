#include "readers/first_row.hpp"

#include <algorithm>
#include <atomic>

#include "hash.hpp"
#include "readers/column_names.hpp"
#include "readers/text.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

constexpr uint64_t fewest_rows_under_header = 8;
constexpr uint64_t fewest_rows_of_shuffle = 40;

struct Sizes {
  uint64_t vertices, edges;
  bool is_square;  // as a matrix's "ROWS COLUMNS ENTRIES"
};

std::optional<Sizes> to_sizes(std::string_view lines) {
  std::vector<uint64_t> numbers;
  for (const std::string& word : split_words(lines, " \t\r\n,;|")) {
    const auto number = to_integer(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  const bool is_square = numbers.size() == 3 && numbers[0] == numbers[1];
  if (numbers.size() != 2 && !is_square) return std::nullopt;
  return Sizes{numbers.front(), numbers.back(), is_square};
}

template <class Test>
uint64_t count_ends(const RawGraph& raw, Test test) {
  std::atomic<uint64_t> total = 0;
  parallel_for(raw.batches.size(), [&](size_t i) {
    uint64_t count = 0;
    for (const Edge edge : raw.batches[i].edges) count += test(edge.from) + test(edge.to);
    total += count;
  });
  return total;
}

bool occurs_once(const RawGraph& raw, const Field& name) {
  const std::optional<Vertex> vertex = raw.names.find(name.unescaped());
  return vertex && count_ends(raw, [wanted = *vertex](Vertex v) { return v == wanted; }) == 1;
}

// Whether the rows below the first have each arc's reverse too, as far as a sum can tell.
bool lists_both_ways(const Row& first_row, const RawGraph& raw) {
  const auto skew = [](uint64_t from, uint64_t to) { return mix_bits(from) - mix_bits(to); };
  const auto from = raw.names.find(first_row[0].unescaped());
  const auto to = raw.names.find(first_row[1].unescaped());
  if (!from || !to) return false;
  uint64_t total = 0;
  for (const EdgeBatch& batch : raw.batches) {
    for (const Edge edge : batch.edges) total += skew(edge.from, edge.to);
  }
  return total == skew(*from, *to);
}

// A list that starts with the edge 0 1 is sorted, or numbers its vertices as it meets them.
bool is_shuffled(Rows rows) {
  const auto id = [](const SampledRow& row, size_t column) {
    return column < row.fields.size() ? to_id(row.fields[column].text).value_or(0) : 0;
  };
  const auto rises = [&](size_t column) {
    return std::ranges::is_sorted(rows, {}, [&](const SampledRow& row) { return id(row, column); });
  };
  return rows.size() >= fewest_rows_of_shuffle && !rises(0) && !rises(1) &&
         std::min(id(rows[1], 0), id(rows[1], 1)) > 2;
}

// pandas writes 0,1 above columns that have no names, but many graphs start so too.
bool may_be_pandas_header(const Layout& layout, const RawGraph& raw) {
  const Rows rows = layout.first_rows;
  const uint64_t count = count_edges(raw.batches);
  const auto is_edge = [](const SampledRow& row, uint64_t one, uint64_t other) {
    return to_id(row.fields[0].text) == one && row.fields.size() > 1 &&
           to_id(row.fields[1].text) == other;
  };
  const auto is_repeat = [&](const SampledRow& row) {
    return is_edge(row, 0, 1) || is_edge(row, 1, 0);
  };
  const bool is_repeated = std::ranges::any_of(rows.subspan(1), is_repeat);
  if (count < 4 || (is_repeated && layout.width == 2)) return false;
  if (layout.width > 2 && (is_repeated || rows[1].line.find('.') != std::string_view::npos))
    return true;
  if (count >= raw.names.count && occurs_once(raw, rows[0].fields[0])) return true;
  if (is_shuffled(rows)) return true;
  const bool goes_on = layout.width == 2 && (is_edge(rows[1], 0, 2) || is_edge(rows[1], 1, 2));
  return layout.separator != ' ' && count >= fewest_rows_under_header && !goes_on;
}

}  // namespace

bool counts_the_rest(const Layout& layout, const RawGraph& raw, bool is_answered) {
  const std::string_view line = layout.first_rows[0].line;
  const std::optional<Sizes> sizes = to_sizes(line);
  const uint64_t rows = count_edges(raw.batches);
  if (!sizes || rows < 3 || !raw.names.words.empty()) return false;
  if (sizes->edges != rows - 1 &&
      (sizes->edges * 2 != rows - 1 || !lists_both_ways(layout.first_rows[0].fields, raw)))
    return false;
  const auto last = raw.names.find(std::to_string(sizes->vertices));
  if (!last) return false;
  const bool is_own_end_higher = !sizes->is_square && sizes->edges > sizes->vertices;
  if (count_ends(raw, [&](Vertex v) { return v > *last; }) > (is_own_end_higher ? 1 : 0))
    return false;
  if (sizes->is_square || sizes->edges > sizes->vertices + 1) return true;
  if (is_answered) return false;
  ask(layout,
      fmt::format("{} may be an edge, or the numbers of vertices and edges; if it is those, put a "
                  "# before it",
                  shown(line)),
      "1:2");
}

void apply_sizes(const Layout& layout, RawGraph& raw) {
  const std::optional<Sizes> sizes = to_sizes(layout.sizes);
  const uint64_t rows = count_edges(raw.batches);
  if (!sizes || (sizes->edges != rows && sizes->edges * 2 != rows)) {
    refuse(layout.sizes,
           "{} has other columns than the {} below it, and does not count their vertices and "
           "edges; is the file cut off? If each line lists a vertex's neighbours, name it .adjlist",
           shown(layout.sizes), plural(rows, "row"));
  }
  raw.report.notes.push_back(
      fmt::format("took {} as the numbers of vertices and edges", shown(layout.sizes)));
  const VertexNames& names = raw.names;
  if (names.count == sizes->vertices) return;
  const auto id_of = [&](Vertex v) {
    return names.numbers.empty() ? names.first + v : names.numbers[v];
  };
  const uint64_t first = id_of(0) == 0 ? 0 : 1;
  if (!names.words.empty() || id_of(names.count - 1) - first >= sizes->vertices)
    check_declared(layout.sizes, sizes->vertices, names.count, "vertices");
  const Vertex count = checked_vertex_count(layout.sizes, sizes->vertices, rows, rows);
  parallel_for(raw.batches.size(), [&](size_t i) {
    for (Edge& edge : raw.batches[i].edges) {
      edge = {static_cast<Vertex>(id_of(edge.from) - first),
              static_cast<Vertex>(id_of(edge.to) - first)};
    }
  });
  raw.names = {.count = count, .first = first};
}

void doubt_first_row(const Layout& layout, const Columns& columns, RawGraph& raw,
                     bool is_answered) {
  const auto& [line, row] = layout.first_rows[0];
  if (row.size() <= std::max(columns.source, columns.target)) return;
  const Field& source = row[columns.source];
  const Field& target = row[columns.target];
  const uint64_t rows = count_edges(raw.batches);
  const auto has_digit = [](const Field& name) { return std::ranges::any_of(name.text, is_digit); };
  std::string names = "0:1";
  bool is_likely = false;
  if (are_default_names(row) && line[0] != '(') {
    is_likely = may_be_pandas_header(layout, raw);
    if (!is_likely && layout.separator == ' ') return;
  } else if (std::ranges::none_of(named_columns(row), has_digit) && occurs_once(raw, source) &&
             occurs_once(raw, target)) {
    names = fmt::format("{}:{}", printable(source.text), printable(target.text));
    is_likely = rows * 2 > raw.names.count;
  } else {
    return;
  }
  if (is_likely && !is_answered) {
    ask(layout,
        fmt::format("{} may be a header or an edge; if it is an edge, give the columns as 1:2",
                    shown(line)),
        names);
  }
  raw.report.notes.push_back(fmt::format(
      "read {} as an edge; if it is a header, give the columns as {}", shown(line), names));
}

}  // namespace ksweep::graph
