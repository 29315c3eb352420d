#include "readers/layout.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "readers/column_names.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t sampled_rows = 200;
constexpr size_t most_title_rows = 10;
constexpr size_t longest_line = 1 << 16;

struct SampledRow {
  std::string_view line;
  Row fields;
};
using Rows = std::span<const SampledRow>;

bool is_number(const Field& field) {
  return !field.text.empty() && !(field.text[0] > '9') && to_real(field.text).has_value();
}

bool has_number(const Row& row, size_t column) {
  return column < row.size() && is_number(row[column]);
}

bool starts_with_numbers(const Row& row) { return has_number(row, 0) && has_number(row, 1); }

bool is_numeric_column(Rows rows, size_t column) {
  const size_t numbers = std::ranges::count_if(
      rows, [&](const SampledRow& row) { return has_number(row.fields, column); });
  return numbers > 0 && numbers * 10 >= rows.size() * 9;
}

std::vector<SampledRow> sample(std::string_view text, char separator) {
  std::vector<SampledRow> rows;
  Lines lines(text);
  for (SampledRow row; rows.size() < sampled_rows && lines.next(row.line);) {
    const bool follows_header = separator != ' ' && !rows.empty() && named_ends(rows[0].fields);
    if (is_comment(row.line) && !(follows_header && may_be_hashtag(row.line))) continue;
    if (row.line.size() > longest_line) {
      refuse(row.line, "a line of {} bytes is no edge; put each edge on its own", row.line.size());
    }
    if (!split_row(row.line, separator, row.fields)) row.fields = {{row.line}};
    if (filled_width(row.fields) > 0) rows.push_back(row);
  }
  return rows;
}

// Rows that split at all count for a separator, and rows that split into numbers count more.
size_t evidence(Rows rows) {
  size_t score = 0;
  for (const auto& [line, fields] : rows) {
    if (filled_width(fields) < 2) continue;
    score += starts_with_numbers(fields) || fields.back().text.starts_with('{') ? 3 : 1;
  }
  return score;
}

char choose_separator(std::string_view text) {
  char best = ' ';
  size_t best_score = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const size_t score = evidence(sample(text, separator));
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

// Whether either end of `row` is an end in another of `rows`, which makes it a vertex.
template <class Same>
bool recurs(const Row& row, ColumnPair ends, Rows rows, Same same) {
  const auto [source, target] = ends;
  const size_t needed = std::max(source, target) + 1;
  return row.size() >= needed && std::ranges::any_of(rows, [&](const SampledRow& sampled) {
           const Row& other = sampled.fields;
           if (other.size() < needed) return false;
           const auto is_end = [&](std::string_view name) {
             return same(name, row[source].text) || same(name, row[target].text);
           };
           const bool is_copy =
               other[source].text == row[source].text && other[target].text == row[target].text;
           return !is_copy && (is_end(other[source].text) || is_end(other[target].text));
         });
}

bool recurs(const Row& row, ColumnPair ends, Rows rows) {
  return recurs(row, ends, rows, std::equal_to<>());
}

// As "node7" is like "node1".
bool shares_stem(std::string_view name, std::string_view model) {
  return name.starts_with(model.substr(0, model.size() - 1));
}

bool is_sure_header(const Row& row, Rows below) {
  const auto ends = named_ends(row);
  return ends && !recurs(row, *ends, below);
}

bool is_likely_header(const Row& row, Rows below) {
  if (filled_width(row) < 2 || std::ranges::any_of(row, is_number)) return false;
  if (recurs(row, {0, 1}, below)) return false;
  for (size_t column = 0; column < row.size(); ++column) {
    if (!row[column].text.empty() && is_numeric_column(below, column)) return true;
  }
  const auto ends = paired_ends(row);
  return ends && !below.empty() && !recurs(row, *ends, below, shares_stem);
}

struct Top {
  size_t titles = 0;
  bool has_header = false;
};

Top find_top(Rows rows, char separator) {
  const size_t width = usual_width(rows);
  const auto fits = [&](const Row& row) {
    return row.size() == width || (separator != ' ' && row.size() > width) ||
           filled_width(row) == width;
  };
  const size_t limit = std::min(rows.size(), most_title_rows + 1);
  for (size_t i = 0; i < limit && !starts_with_numbers(rows[i].fields); ++i) {
    const Row& row = rows[i].fields;
    // Empty cells make the rows of a tabbed table look narrower than its header.
    const bool tabs_fit = row.size() > width && i + 1 < rows.size() &&
                          std::ranges::count(rows[i + 1].line, '\t') + size_t{1} == row.size();
    if ((fits(row) || tabs_fit || separator != ' ') && is_sure_header(row, rows.subspan(i + 1)))
      return {i, true};
  }
  for (size_t i = 0; i < limit; ++i) {
    const Row& row = rows[i].fields;
    if (starts_with_numbers(row)) return {i, false};
    if (fits(row) && filled_width(row) >= 2) {
      return is_likely_header(row, rows.subspan(i + 1)) ? Top{i, true} : Top{};
    }
    if (is_number(row[0])) break;
  }
  return {};
}

void choose_ends(const SampledRow& header, Layout& layout) {
  auto ends = named_ends(header.fields);
  if (!ends) ends = paired_ends(header.fields);
  if (ends) {
    std::tie(layout.source, layout.target) = *ends;
    return;
  }
  if (layout.width > 2 && std::ranges::any_of(std::span(header.fields).first(2), has_own_meaning)) {
    refuse(header.line,
           "cannot tell which columns of {} hold the vertices; name them source and target",
           shown(header.line));
  }
  layout.notes.push_back(fmt::format("took {} and {} as the names of the vertex columns",
                                     shown(header.fields[0].text), shown(header.fields[1].text)));
}

std::optional<size_t> choose_weight(const Layout& layout, Rows body) {
  if (const auto named = named_weight(layout.header)) return named;
  if (std::max(layout.source, layout.target) != 1) return std::nullopt;
  if (!layout.header.empty() &&
      (filled_width(layout.header) != 3 || has_own_meaning(layout.header[2]))) {
    return std::nullopt;
  }
  const bool has_digits = std::ranges::any_of(body, [](const SampledRow& row) {
    if (row.fields.size() < 3) return false;
    const std::string_view text = row.fields[2].text;
    return text.starts_with('{') || to_real(text.substr(0, text.find(','))).has_value();
  });
  return has_digits ? std::optional<size_t>(2) : std::nullopt;
}

template <class Test>
bool any_cell(Rows rows, size_t column, Test test) {
  return std::ranges::any_of(rows, [&](const SampledRow& row) {
    return column < row.fields.size() && test(row.fields[column].text);
  });
}

void describe_weights(Rows body, size_t column, Layout& layout) {
  const auto any = [&](auto test) { return any_cell(body, column, test); };
  if (any([](std::string_view text) { return text.starts_with('{'); })) {
    const auto* name = std::ranges::find_if(weight_names, [&](std::string_view wanted) {
      return any([&](std::string_view text) { return attribute_value(text, wanted).has_value(); });
    });
    layout.attribute = name != weight_names.end() ? *name : weight_names.front();
    return;
  }
  const auto any_has = [&](char mark) {
    return any([&](std::string_view text) { return text.find(mark) != std::string_view::npos; });
  };
  layout.has_decimal_commas = any_has(',');
  layout.has_decimal_points = any_has('.');
}

std::string unused_numbers(Rows body, const Layout& layout) {
  const auto is_amount = [](std::string_view text) { return !text.empty() && is_digit(text[0]); };
  for (size_t column = 0; column < layout.width; ++column) {
    if (column == layout.source || column == layout.target) continue;
    const bool is_leading = column < std::max(layout.source, layout.target);
    if (is_leading && has_own_meaning(layout.header[column])) continue;  // it numbers the rows
    if (!any_cell(body, column, is_amount)) continue;
    return layout.header.empty() ? std::to_string(column + 1) : shown(layout.header[column].text);
  }
  return "";
}

// Tables whose first two columns would pass for edges.
void refuse_lookalikes(Rows body, const Layout& layout) {
  const auto in_every_row = [&](size_t column, std::string_view characters) {
    return std::ranges::all_of(body, [&](const SampledRow& row) {
      return row.fields.size() > column && !row.fields[column].text.empty() &&
             row.fields[column].text.find_first_not_of(characters) == std::string_view::npos;
    });
  };
  if (layout.width >= 3 && in_every_row(layout.target, "-=<>:")) {
    refuse(body[0].line, "{} stands between the vertices; separate them with a blank or a comma",
           shown(body[0].fields[layout.target].text));
  }
  if (layout.width >= 3 && body.size() == std::min(layout.width, sampled_rows) &&
      in_every_row(0, "01.e+") && in_every_row(1, "01.e+") && to_id(body[0].fields[0].text) == 0 &&
      to_id(body[1].fields[1].text) == 0 && in_every_row(2, "01.e+") &&
      to_id(body[2].fields[2].text) == 0) {
    refuse(body[0].line, "this looks like an adjacency matrix; list the edges, one to a line");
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

Layout find_layout(std::string_view text) {
  Layout layout{.separator = choose_separator(text)};
  const std::vector<SampledRow> rows = sample(text, layout.separator);
  const Top top = find_top(rows, layout.separator);
  const Rows body = Rows(rows).subspan(top.titles + (top.has_header ? 1 : 0));
  if (body.empty()) {
    refuse(text.substr(text.size() - 1),
           "no edges, only comments or a header; is the file cut off?");
  }
  if (top.titles > 0) {
    layout.notes.push_back(
        fmt::format("skipped {} title row(s), from {}", top.titles, shown(rows[0].line)));
  }
  layout.first_row = body[0].line;
  layout.body = text.substr(layout.first_row.data() - text.data());
  layout.width = std::max<size_t>(body[0].fields.size(), 2);
  if (top.has_header) {
    const SampledRow& header = rows[top.titles];
    layout.header = header.fields;
    layout.width = header.fields.size();
    layout.body = text.substr(header.line.data() + header.line.size() - text.data());
    choose_ends(header, layout);
  }
  layout.weight = choose_weight(layout, body);
  if (layout.weight) {
    describe_weights(body, *layout.weight, layout);
  } else {
    layout.unused_numbers = unused_numbers(body, layout);
  }
  layout.numbered =
      is_numeric_column(body, layout.source) && is_numeric_column(body, layout.target);
  refuse_lookalikes(body, layout);
  if (!top.has_header && !layout.numbered && !recurs(body[0].fields, {0, 1}, body)) {
    layout.notes.push_back(
        fmt::format("read {} as an edge; if it is a header, name the columns source and target",
                    shown(layout.first_row)));
  }
  return layout;
}

}  // namespace ksweep::graph
