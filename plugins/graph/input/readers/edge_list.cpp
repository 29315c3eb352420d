// Edge lists and CSV files: a row an edge. They are read as small numbers first, which needs no
// hashing, and again as names if that fails.
#include <algorithm>
#include <array>
#include <deque>
#include <tuple>

#include "readers/cells.hpp"
#include "readers/column_names.hpp"
#include "readers/first_row.hpp"
#include "readers/numbering.hpp"
#include "readers/preamble.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"
#include "support/encoding.hpp"

namespace ksweep::graph {
namespace {

struct NotSmallNumbers : std::exception {};

bool is_whole_number(const Field& id) {
  return std::ranges::all_of(id.text, is_digit) || to_id(id.text);
}

// Counts the rows of each kind, to tell a list of names from numbers with a stray line among them.
struct RowCounts {
  uint64_t numbered_rows = 0;
  uint64_t worded_rows = 0;
  std::string_view first_word;

  void count(const Field& source, const Field& target) {
    for (const Field* id : {&source, &target}) {
      if (is_whole_number(*id)) continue;
      if (!id->quoted) note_word(id->text, 1);
      return;
    }
    ++numbered_rows;
  }

  void note_word(std::string_view word, uint64_t rows) {
    if (rows > 0 && (worded_rows == 0 || word.data() < first_word.data())) first_word = word;
    worded_rows += rows;
  }
};

void check_name(std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' && c != '\t'; }) ||
      name.starts_with(byte_order_mark)) {
    refuse(name, "{} holds a control character; the file is damaged or joined from several",
           shown(name));
  }
  if (name.size() > 2 && name.find_first_not_of("-=:") == std::string_view::npos)
    refuse(name, "{} is a table's rule, not a vertex; remove the line", shown(name));
  if (is_formula_error(name))
    refuse(name, "{} is a spreadsheet's error, not a vertex", shown(name));
  if (name.size() <= 12 && name.find("E+") != std::string_view::npos && to_real(name) >= 1e11) {
    refuse(name, "the id {} was rounded by a spreadsheet; export the ids as text", shown(name));
  }
}

// Those of the parts of `columns` that are names.
std::vector<std::string> names_among(std::vector<std::string> parts) {
  if (std::ranges::count(parts, "0") == 0)
    std::erase_if(parts, [](const std::string& part) { return to_integer(part).has_value(); });
  return parts;
}

// pandas and R put them before the format's own columns. A tree's vertices may count up too, each
// followed by its parent.
bool starts_with_row_numbers(const Layout& layout, size_t own_columns) {
  constexpr size_t fewest_rows = 4;
  const Rows rows = layout.first_rows;
  if (!layout.header.empty() || layout.width <= own_columns || rows.size() < fewest_rows)
    return false;
  const uint64_t first = to_id(rows[0].fields[0].text) == 0 ? 0 : 1;
  bool is_tree = true;
  for (uint64_t number = first; const auto& [line, fields] : rows) {
    if (fields.size() < 2 || to_id(fields[0].text) != number) return false;
    is_tree = is_tree && to_id(fields[1].text).value_or(number) < number;
    ++number;
  }
  return !is_tree;
}

class EdgeListReader {
 public:
  // `own_columns` is how many the format has, if it puts the ends first.
  EdgeListReader(std::string_view text, const LoadOptions& options,
                 std::optional<size_t> own_columns)
      : preamble_(read_preamble(text)),
        given_(split_columns(options.columns)),
        layout_(find_layout(text, names_among(given_))),
        weighted_(options.weighted),
        is_plain_(preamble_.konect ||
                  (own_columns && !starts_with_row_numbers(layout_, *own_columns))),
        columns_(given_.empty()
                     ? find_columns(layout_, is_plain_, weighted_ && !preamble_.unweighted)
                     : given_columns(layout_, given_, weighted_)),
        is_numbered_(kind_of(layout_.first_rows, columns_.source) == Kind::number &&
                     kind_of(layout_.first_rows, columns_.target) == Kind::number),
        skips_headers_(!layout_.header.empty() && !header_names_vertices()),
        has_decimal_commas_(any_weight_has(',')),
        has_decimal_points_(any_weight_has('.')) {
    raw_.report = {.format = format_name(), .notes = layout_.notes};
    raw_.undirected = preamble_.undirected;
    raw_.has_arcs = preamble_.has_arcs;
    raw_.has_weights = columns_.weight.has_value();
  }

  RawGraph read() {
    read_rows();
    const bool may_start_otherwise =
        layout_.header.empty() && layout_.sizes.empty() && !preamble_.edges;
    if (may_start_otherwise && counts_the_rest(layout_, raw_, !given_.empty())) {
      layout_.sizes = layout_.first_rows[0].line;
      layout_.body.remove_prefix(layout_.sizes.data() + layout_.sizes.size() - layout_.body.data());
      read_rows();
    } else if (may_start_otherwise && !is_plain_) {
      doubt_first_row(layout_, columns_, raw_, !given_.empty());
    }
    if (!layout_.sizes.empty()) apply_sizes(layout_, raw_);
    if (const uint64_t rows = count_edges(raw_.batches); preamble_.edges > rows)
      check_declared(preamble_.edges_line, *preamble_.edges, rows, "edges");
    note_columns();
    if (!preamble_.edges && !is_line_end(layout_.body.back())) {
      note("the last line has no line end, as in a file that was cut off");
    }
    return std::move(raw_);
  }

 private:
  const char* format_name() const {
    if (preamble_.konect) return "KONECT";
    return layout_.separator == ' ' ? "edge list" : layout_.separator == '\t' ? "TSV" : "CSV";
  }

  void note(std::string text) { raw_.report.notes.push_back(std::move(text)); }

  void read_rows() {
    if (!read_small_numbers()) read_names();
    if (count_edges(raw_.batches) == 0) refuse(layout_.top, "no edges, only headers");
  }

  void note_columns() {
    const ColumnPair ends{columns_.source, columns_.target};
    const bool is_assumed = layout_.header.empty() ? layout_.width > 2 && ends.first > 0
                                                   : named_ends(layout_.header) != ends;
    if (is_assumed && given_.empty())
      note(fmt::format("took columns {} and {} as the ends", ends.first + 1, ends.second + 1));
    if (!weighted_) return;
    if (!columns_.attribute.empty()) {
      note(fmt::format("weights from the attribute '{}', and 1 without it", columns_.attribute));
    } else if (columns_.weight) {
      note(fmt::format("weights from column {}", *columns_.weight + 1));
    } else if (layout_.width > 2 && !preamble_.unweighted) {
      note("no column is taken for the weights; columns can name one");
    }
  }

  bool any_weight_has(char mark) const {
    return columns_.weight && std::ranges::any_of(layout_.first_rows, [&](const SampledRow& row) {
             return *columns_.weight < row.fields.size() &&
                    row.fields[*columns_.weight].text.find(mark) != std::string_view::npos;
           });
  }

  // How many ends of the row are called as their columns are.
  int ends_like_header(const Row& row) const {
    return static_cast<int>(std::ranges::count_if(
        std::array{columns_.source, columns_.target},
        [&](size_t end) { return end < row.size() && row[end].text == layout_.header[end].text; }));
  }

  // Otherwise a row like the header is one, as where files were joined.
  bool header_names_vertices() const {
    return is_whole_number(layout_.header[columns_.source]) ||
           std::ranges::any_of(layout_.first_rows, [&](const SampledRow& row) {
             return ends_like_header(row.fields) == 1;
           });
  }

  // Among names, "#physics,#maths" is no comment but an edge between hashtags.
  bool is_hashtag_edge(std::string_view line, Row& row) const {
    if (is_numbered_ || !may_be_hashtag(line)) return false;
    if (!split_row(line, layout_.separator, row) || row.size() != layout_.width) return false;
    if (!layout_.header.empty() || !given_.empty()) return true;
    refuse(line,
           "{} may be a comment or an edge; put a blank after the {} of a comment, and for an edge "
           "add a header or name the columns, as in columns = \"1:2\"",
           shown(line), line[0]);
  }

  // Splitting at runs of blanks would move the later cells of a tabbed table to the left.
  bool has_empty_cell(std::string_view line, const Row& row) const {
    return layout_.separator == ' ' && !layout_.header.empty() && row.size() < layout_.width &&
           std::ranges::count(line, '\t') + size_t{1} == layout_.width;
  }

  // False for a line that holds no edge.
  bool split_edge(std::string_view line, Row& row) const {
    if (is_comment(line) && !is_hashtag_edge(trimmed(line), row)) return false;
    if (!split_row(line, layout_.separator, row)) {
      refuse(line, "a quote in {} is not closed on its line", shown(line));
    }
    if (has_empty_cell(line, row)) split_row(line, '\t', row);
    const size_t filled = filled_width(row);
    if (filled == 0) return false;
    const auto [source, target] = std::pair(columns_.source, columns_.target);
    if (filled <= std::max(source, target) || row[source].text.empty() ||
        row[target].text.empty()) {
      refuse(line, "an edge needs two vertices, and {} lacks one; is it a cut-off or stray line?",
             shown(line));
    }
    // Ignoring surplus fields would misread adjacency lists, and names with a separator in them.
    const bool has_header = !layout_.header.empty();
    if (!preamble_.konect &&
        (filled > layout_.width || (row.size() < layout_.width && !has_header))) {
      refuse(line,
             "{} has {} fields where {} has {}; give each edge a line with the same columns, and "
             "quote names that hold the separator. If each line lists a vertex's neighbours, name "
             "the file .adjlist",
             shown(line), row.size(), has_header ? "the header" : "the first row", layout_.width);
    }
    if (preamble_.is_dynamic && given_.empty() && row.size() > 2 && row[2].text == "-1") {
      refuse(line,
             "this row removes an edge from a network that changes; columns = \"1:2\" takes every "
             "edge that it ever had");
    }
    return !skips_headers_ || ends_like_header(row) < 2;
  }

  Weight weight_in(std::string_view line, const Row& row) const {
    if (!weighted_ || !columns_.weight) return 1;
    if (row.size() <= *columns_.weight) return preamble_.konect ? 1 : to_weight(line.substr(0, 0));
    const std::string_view text = row[*columns_.weight].text;
    if (text.starts_with('{')) {
      const std::string_view name =
          columns_.attribute.empty() ? weight_names.front() : std::string_view(columns_.attribute);
      return to_weight(attribute_value(text, name).value_or("1"));
    }
    if (has_decimal_commas_ && may_mark_thousands(text, '.')) {
      refuse(text,
             "the point in the weight {} may mark thousands, since other weights have a decimal "
             "comma; "
             "use one kind of decimal mark, and none for thousands",
             shown(text));
    }
    return to_weight(text, layout_.separator == ';' && !has_decimal_points_);
  }

  void parse_small_numbers(Lines lines, EdgeSink& sink) const {
    const uint64_t sides = preamble_.two_sided ? 2 : 1;
    const uint64_t highest = UINT32_MAX / sides;
    const auto add = [&](uint64_t from, uint64_t to, Weight weight) {
      if (from > highest || to > highest) throw NotSmallNumbers();
      sink.add(from * sides, to * sides + sides - 1, weight);
    };
    const auto [source, target, separator] =
        std::tuple(columns_.source, columns_.target, layout_.separator);
    // The spare number at the end is the weight of a file that has none.
    std::vector<uint64_t> numbers(layout_.width + 1, 1);
    const std::span columns(numbers.data(), layout_.width);
    const size_t weight = std::min(columns_.weight.value_or(layout_.width), layout_.width);
    Row row;
    for (std::string_view line;;) {
      if (lines.next_numbers(line, columns, separator)) {
        add(numbers[source], numbers[target], static_cast<Weight>(numbers[weight]));
      } else if (!lines.next(line)) {
        return;
      } else if (split_edge(line, row)) {
        add(to_integer(row[source].text).value_or(UINT64_MAX),
            to_integer(row[target].text).value_or(UINT64_MAX), weight_in(line, row));
      }
    }
  }

  bool read_small_numbers() {
    try {
      std::vector<EdgeBatch> batches =
          parse_in_parallel(layout_.body, weighted_,
                            [&](Lines lines, EdgeSink& sink) { parse_small_numbers(lines, sink); });
      auto names = renumber_dense(batches);
      if (!names) return false;
      raw_.batches = std::move(batches);
      raw_.names = std::move(*names);
      raw_.names.two_sided = preamble_.two_sided;
      return true;
    } catch (const NotSmallNumbers&) {
      return false;
    }
  }

  void parse_names(Lines lines, NameTable& table, RowCounts& row_counts, EdgeSink& sink) const {
    std::vector<std::string_view> names;
    std::vector<Weight> weights;
    std::deque<std::string> respelt;  // the names that are not in the file as they are
    const auto add_name = [&](const Field& id, int side) {
      check_name(id.text);
      if (id.text == "NA" && !id.quoted && layout_.first_rows[0].fields[0].quoted)
        refuse(id.text, "NA is how R writes a missing value; remove the edge, or quote the name");
      const std::string_view prefix = preamble_.two_sided ? side_prefixes[side] : "";
      const bool is_plain =
          prefix.empty() && (!id.quoted || id.text.find('"') == std::string_view::npos);
      names.push_back(is_plain ? id.text
                               : respelt.emplace_back(std::string(prefix) + id.unescaped()));
    };
    Row row;
    for (std::string_view line; lines.next(line);) {
      if (!split_edge(line, row)) continue;
      row_counts.count(row[columns_.source], row[columns_.target]);
      add_name(row[columns_.source], 0);
      add_name(row[columns_.target], 1);
      weights.push_back(weight_in(line, row));
    }
    const std::vector<Vertex> ends = table.tickets(names);
    for (size_t i = 0; i < weights.size(); ++i) sink.add(ends[2 * i], ends[2 * i + 1], weights[i]);
  }

  void read_names() {
    NameTable table;
    PerThread<RowCounts> row_countses;
    raw_.batches = parse_in_parallel(layout_.body, weighted_, [&](Lines lines, EdgeSink& sink) {
      parse_names(lines, table, row_countses.mine(), sink);
    });
    RowCounts all;
    row_countses.for_each([&](const RowCounts& row_counts) {
      all.numbered_rows += row_counts.numbered_rows;
      all.note_word(row_counts.first_word, row_counts.worded_rows);
    });
    check_for_strays(all);
    raw_.names = table.renumber(raw_.batches);
  }

  void check_for_strays(const RowCounts& row_counts) {
    const auto [numbered, worded, word] = row_counts;
    if (numbered == 0 || worded == 0) return;
    if (worded <= numbered && worded <= std::max<uint64_t>(2, numbered / 20)) {
      refuse(word,
             "{} is no whole number from 0 up, as the other ids are; remove the line, or put the "
             "id in double quotes if it is a name",
             shown(word));
    }
    note(fmt::format("read the ids as names, since some, such as {}, are no numbers", shown(word)));
  }

  Preamble preamble_;
  std::vector<std::string> given_;  // the parts of the option `columns`
  Layout layout_;
  bool weighted_;
  bool is_plain_;  // its format has no header, and the ends come first
  Columns columns_;
  bool is_numbered_;
  bool skips_headers_;
  bool has_decimal_commas_, has_decimal_points_;  // in the first rows' weights
  RawGraph raw_;
};

}  // namespace

RawGraph read_edge_list(std::string_view text, const LoadOptions& options) {
  return EdgeListReader(text, options, 2).read();
}

RawGraph read_weighted_edge_list(std::string_view text, const LoadOptions& options) {
  return EdgeListReader(text, options, 3).read();
}

RawGraph read_table(std::string_view text, const LoadOptions& options) {
  return EdgeListReader(text, options, std::nullopt).read();
}

}  // namespace ksweep::graph
