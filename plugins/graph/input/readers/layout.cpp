#include "readers/layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "readers/cells.hpp"
#include "readers/column_names.hpp"
#include "readers/text.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t sampled_rows = 200;
constexpr size_t most_title_rows = 10;
constexpr size_t longest_line = 1 << 16;

bool is_number(const Field& field) {
  return !field.text.empty() && !(field.text[0] > '9') && to_real(field.text).has_value();
}

bool starts_with_numbers(const Row& row) {
  return row.size() >= 2 && is_number(row[0]) && is_number(row[1]);
}

std::vector<SampledRow> sample(std::string_view text, char separator) {
  std::vector<SampledRow> rows;
  Lines lines(text);
  for (SampledRow row; rows.size() < sampled_rows && lines.next(row.line);) {
    const auto is_edge_under_header = [&] {
      return separator != ' ' && !rows.empty() && may_be_hashtag(row.line) &&
             named_ends(rows[0].fields);
    };
    if (is_comment(row.line) && !is_edge_under_header()) continue;
    if (row.line.size() > longest_line) {
      refuse(row.line, "a line of {} bytes is no edge; give each edge a row, with two columns",
             row.line.size());
    }
    if (!split_row(row.line, separator, row.fields)) row.fields = {{row.line}};
    if (filled_width(row.fields) > 0) rows.push_back(row);
  }
  return rows;
}

// Rows that split at all count for a separator, and rows that split into numbers count more.
char choose_separator(std::string_view text) {
  char best = ' ';
  size_t best_score = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    size_t score = 0;
    for (const auto& [line, fields] : sample(text, separator)) {
      if (filled_width(fields) < 2) continue;
      score += starts_with_numbers(fields) || fields.back().text.starts_with('{') ? 3 : 1;
    }
    if (score > best_score) std::tie(best, best_score) = std::pair(separator, score);
  }
  // A list of numbers that starts with tabs may go on with spaces.
  const auto plain_numbers = [](const SampledRow& row) {
    return std::ranges::all_of(row.fields, is_number);
  };
  return best == '\t' && std::ranges::all_of(sample(text, best), plain_numbers) ? ' ' : best;
}

size_t usual_width(Rows rows) {
  std::map<size_t, size_t> votes;
  size_t best = 0;
  for (const SampledRow& row : rows) {
    const size_t count = ++votes[row.fields.size()];
    if (count >= votes[best]) best = row.fields.size();
  }
  return best;
}

// Whether either end of `row` is in one of `rows` too, which makes it a vertex.
template <class Same = std::equal_to<>>
bool recurs(const Row& row, Rows rows, ColumnPair ends = {0, 1}, Same same = {}) {
  const auto is_in = [&](const Row& other, size_t column, size_t own) {
    return column < other.size() && own < row.size() && !other[column].text.empty() &&
           same(row[own].text, other[column].text);
  };
  const size_t source = ends.first;
  const size_t target = ends.second;
  return std::ranges::any_of(rows, [&](const SampledRow& other) {
    return is_in(other.fields, source, source) || is_in(other.fields, source, target) ||
           is_in(other.fields, target, source) || is_in(other.fields, target, target);
  });
}

// As "node1" is like "node7", and "u" like "w".
bool is_like(std::string_view name, std::string_view other) {
  return name.size() > 1 ? other.starts_with(name.substr(0, name.size() - 1)) : other.size() == 1;
}

// R and pandas put no name above their column of row names.
bool lacks_index_name(const Row& row, Rows below) {
  const bool is_known = named_ends(row) || paired_ends(row) || are_default_names(row);
  std::set<std::string_view> names;
  size_t steps_of_path = 0;
  for (const auto& [line, fields] : below) {
    if (fields.size() != row.size() + 1 || !names.insert(fields[0].text).second) return false;
    if (fields[0].quoted && row[0].quoted) continue;
    const auto number = to_integer(fields[0].text);
    if (!number || !is_known) return false;
    steps_of_path += to_integer(fields[1].text) == *number + 1 ? 1 : 0;
  }
  return !below.empty() && steps_of_path + 1 < std::max<size_t>(below.size(), 2);
}

bool is_header(const Row& row, Rows below) {
  const auto has_numbers_below = [&](size_t column) {
    return kind_of(below, column) == Kind::number || kind_of(below, column) == Kind::real;
  };
  const auto named = named_ends(row);
  if (below.empty()) return named.has_value();
  if (row[0].text.empty() && (are_default_names(std::span(row).subspan(1)) || !is_number(row[1])))
    return !below[0].fields[0].text.empty();
  if (are_default_names(row))
    return !has_numbers_below(0) && !has_numbers_below(1) && !recurs(row, below);
  const std::span<const Field> names = named_columns(row);
  if (std::ranges::any_of(names, is_number)) return false;
  if (named && row[named->first].text.size() > 1) return true;
  for (size_t column = 0; column < names.size(); ++column) {
    if (!row[column].text.empty() && has_numbers_below(column)) return !recurs(row, below);
  }
  const auto ends = named ? named : paired_ends(row);
  return ends && !recurs(row, below, *ends, is_like);
}

// A row that would fit the table is a title only above a header that is beyond doubt.
bool has_header_below(Rows rows) {
  for (size_t i = 0; i < std::min(rows.size(), most_title_rows); ++i) {
    if (starts_with_numbers(rows[i].fields)) break;
    const auto ends = named_ends(rows[i].fields);
    if (ends && i > 0) return !recurs(rows[i].fields, rows.subspan(i + 1), *ends, is_like);
  }
  return false;
}

bool holds(const Row& row, const std::vector<std::string>& names) {
  return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
    return find_column(row, name).has_value();
  });
}

// NumPy and SNAP put the header behind a #. Other comments there may be edges between hashtags.
void read_comments(std::string_view text, const std::vector<std::string>& named, Layout& layout) {
  std::vector<SampledRow> hashtags;
  Row last;
  Lines lines(text.substr(0, layout.body.data() - text.data()));
  for (SampledRow row; lines.next_content(row.line, "") && is_comment(row.line);) {
    const std::string_view words = row.line.substr(1);
    split_row(words, words.find(',') != std::string_view::npos ? ',' : layout.separator, last);
    if (may_be_hashtag(row.line) && split_row(row.line, layout.separator, row.fields) &&
        row.fields.size() == layout.width && kind_of(layout.first_rows, 0) == Kind::word)
      hashtags.push_back(row);
  }
  const auto ends = named_ends(last);
  const bool are_adjacent =
      ends && (ends->first + 1 == ends->second || ends->first == ends->second + 1);
  if (last.size() == layout.width && (are_adjacent || holds(last, named))) {
    layout.header = last;
  } else if (!hashtags.empty() && (hashtags.size() > 1 || is_comment(hashtags[0].fields[1].text) ||
                                   recurs(hashtags[0].fields, layout.first_rows))) {
    layout.body = layout.top = text.substr(hashtags[0].line.data() - text.data());
  }
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (is_formula_error(line)) return false;
  return line.starts_with('#') || line.starts_with('%') || line.starts_with("// ");
}

bool may_be_hashtag(std::string_view comment) {
  comment = trimmed(comment);
  return comment.size() > 1 && !is_blank(comment[1]) && comment[1] != comment[0];
}

Layout find_layout(std::string_view text, const std::vector<std::string>& named) {
  Layout layout{.separator = choose_separator(text)};
  const std::vector<SampledRow> all = sample(text, layout.separator);
  const auto from = [&](const char* start) { return text.substr(start - text.data()); };
  const size_t width = usual_width(all);
  size_t start = 0;
  for (size_t i = 0; i < std::min(all.size(), most_title_rows + 1); ++i) {
    Row row = all[i].fields;
    const Rows below = Rows(all).subspan(i + 1);
    const bool may_be_short = are_default_names(row) || std::ranges::none_of(row, is_number);
    if (may_be_short && lacks_index_name(row, below)) row.insert(row.begin(), Field());
    // Empty cells make the rows of a tabbed table look narrower than its header.
    const bool tabs_fit =
        !below.empty() && std::ranges::count(below[0].line, '\t') + size_t{1} == row.size();
    const bool fits = row.size() == width || filled_width(row) == width || tabs_fit ||
                      (layout.separator != ' ' && (row.size() > width || named_ends(row)));
    const bool is_title = !named_ends(row) && has_header_below(Rows(all).subspan(i));
    if (fits && filled_width(row) >= 2 &&
        (holds(row, named) || (is_header(row, below) && !is_title))) {
      layout.header = row;
      layout.top = from(all[i].line.data());
      layout.body = from(all[i].line.data() + all[i].line.size());
      start = i + 1;
      break;
    }
    start = i;
    // KONECT, whose files start with %, lets rows differ.
    const bool is_sizes = i < 2 && below.size() > 1 && !text.starts_with('%') &&
                          row.size() != width && std::ranges::all_of(row, is_number);
    if (is_sizes) {
      layout.sizes = std::string_view(all[0].line.begin(), all[i].line.end());
    } else if (is_number(row[0]) || recurs(row, below) ||
               (fits && filled_width(row) >= 2 && !is_title)) {
      break;
    }
  }
  if (start == all.size()) {
    refuse(text.substr(text.size() - 1),
           "no edges, only comments or a header; is the file cut off?");
  }
  if (const size_t titles = start - (layout.header.empty() ? 0 : 1);
      titles > 0 && layout.sizes.empty()) {
    layout.notes.push_back(
        fmt::format("skipped {}, from {}", plural(titles, "title row"), shown(all[0].line)));
  }
  layout.first_rows.assign(all.begin() + static_cast<std::ptrdiff_t>(start), all.end());
  layout.width =
      std::max<size_t>((layout.header.empty() ? all[start].fields : layout.header).size(), 2);
  if (layout.header.empty()) {
    layout.body = layout.top = from(all[start].line.data());
    if (start == 0) read_comments(text, named, layout);
  }
  return layout;
}

void ask(const Layout& layout, std::string_view doubt, std::string_view example) {
  std::string rows;
  Lines lines(layout.top);
  std::string_view line;
  for (int count = 0; count < 4 && lines.next_content(line, ""); ++count) {
    rows += (count > 0 ? ", " : "") + shown(line);
  }
  refuse(
      layout.top,
      "{0}. The first rows are {1}. Name the columns of source, target and any weight, by number "
      "or name, as in columns = \"{2}\" (--columns {2} for ksweep-graph)",
      doubt, rows, example);
}

}  // namespace ksweep::graph
