#include "readers/columns.hpp"

#include <algorithm>

#include "readers/cells.hpp"
#include "readers/column_names.hpp"
#include "readers/column_sample.hpp"
#include "readers/text.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

std::string title_of(const Layout& layout, size_t column) {
  const bool has_name = !layout.header.empty() && !layout.header[column].text.empty();
  return has_name ? shown(layout.header[column].text) : std::to_string(column + 1);
}

std::string as_option(ColumnPair ends) {
  return fmt::format("{}:{}", ends.first + 1, ends.second + 1);
}

// The columns that their names and cells do not rule out.
std::vector<size_t> possible_ends(const Layout& layout) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < std::min(layout.width, most_columns_compared); ++column) {
    const bool is_named_otherwise =
        !layout.header.empty() && has_own_meaning(layout.header[column]);
    if (!is_named_otherwise && kind_of(layout.first_rows, column) != Kind::time)
      columns.push_back(column);
  }
  return columns;
}

// The pair that the header hints at, or else the first that is no column of row ids. In a table of
// id, parent_id and depth, the id is an end.
ColumnPair likeliest_ends(const Layout& layout, const std::vector<size_t>& possible,
                          const ColumnSample& sample) {
  const auto paired = paired_ends(layout.header);
  if (paired && std::ranges::count(possible, paired->first) != 0 &&
      std::ranges::count(possible, paired->second) != 0 &&
      std::ranges::all_of(possible,
                          [&](size_t i) { return i >= paired->first || sample.is_key(i); }))
    return *paired;
  const bool starts_with_ids =
      possible.size() > 2 && !layout.header.empty() && names_row_id(layout.header[possible[0]]) &&
      (!ends_in_id(layout.header[possible[1]]) || ends_in_id(layout.header[possible[2]])) &&
      (sample.rows() < 3 || sample.is_key(possible[0]));
  const size_t first = starts_with_ids ? 1 : 0;
  return {possible[first], possible[first + 1]};
}

// The likeliest ends must draw on the same names, and no other pair may do so clearly better.
ColumnPair ends_by_data(const Layout& layout) {
  const auto kind = [&](size_t column) { return kind_of(layout.first_rows, column); };
  const auto are_alike = [&](size_t one, size_t other) {
    return kind(one) == kind(other) && (kind(one) == Kind::number || kind(one) == Kind::word);
  };
  if (layout.header.empty() && layout.width == 2 && are_alike(0, 1)) return {0, 1};
  const std::vector<size_t> possible = possible_ends(layout);
  if (possible.size() < 2) ask(layout, "no two columns look like the ends of edges", "1:2");
  const ColumnSample sample(layout);
  const ColumnPair ends = likeliest_ends(layout, possible, sample);
  const auto [source, target] = ends;
  const bool is_paired = ends == paired_ends(layout.header);
  const Likeness own = sample.likeness(ends);
  const std::string both =
      fmt::format("columns {} and {}", title_of(layout, source), title_of(layout, target));

  std::vector<Likeness> rivals;
  for (const size_t one : possible) {
    for (const size_t other : possible) {
      if (one < other && ColumnPair(one, other) != ends && are_alike(one, other))
        rivals.push_back(sample.likeness({one, other}));
    }
  }
  const bool is_key = !is_paired && sample.is_key(source);
  if (is_key && !rivals.empty() && target + 1 < layout.width &&
      (layout.width != 3 || !sample.is_path())) {
    ask(layout, fmt::format("column {} may number the rows", title_of(layout, source)),
        as_option({target, target + 1}));
  }
  std::ranges::sort(rivals, std::greater(), &Likeness::share);
  for (const Likeness& rival : rivals) {
    const bool ids_may_be_ends = !is_paired && rival.pair.first < source && rival.share > own.share;
    if (ids_may_be_ends || sample.fits_better(rival, own))
      ask(layout, "other columns look more like the ends than " + both, as_option(rival.pair));
  }
  if (rivals.empty()) {
    // A star or a bipartite graph shares no name, but nothing else can be meant.
    if (are_alike(source, target) ? own.overlaps || !is_key : own.share > 0.1) return ends;
  } else if (own.loops * 4 > sample.rows()) {
    ask(layout, both + " are often equal, as in a matrix; save an edge a row", as_option(ends));
  } else if (rivals.size() > 4 && rivals.back().share > own.share * 0.7) {
    ask(layout, "all columns draw on the same names", as_option(ends));
  } else if (own.overlaps || (rivals[0].shared == 0 && source == 0 && sample.is_star(ends))) {
    return ends;
  }
  ask(layout, both + " have few names in common, or none", as_option(ends));
}

// Tables whose rows are no edges at all.
void refuse_other_shapes(const Layout& layout) {
  const Rows rows = layout.first_rows;
  const auto is_zero_at = [&](size_t i) {
    return i < rows[i].fields.size() && to_id(rows[i].fields[i].text) == 0;
  };
  const bool has_names =
      !layout.header.empty() && !are_default_names(std::span(layout.header).subspan(1));
  if (layout.width > 3 && rows.size() <= 3 && !has_names)
    ask(layout, "the edges may stand side by side; if they do, save the array transposed", "1:2");
  const bool is_square = layout.width > 3
                             ? rows.size() <= layout.width + 1 &&
                                   rows.size() + 1 >= std::min<size_t>(layout.width, 200)
                             : layout.width == 3 && rows.size() == 3 && is_zero_at(0) &&
                                   is_zero_at(1) && is_zero_at(2);
  if (is_square && kind_of(rows, 1) != Kind::word)
    ask(layout, "this looks like an adjacency matrix; if it is one, save an edge a row", "1:2");
}

// "[1, 2]", "{'a', 'b'}", "{'weight': 2}", or numbers such as "1,2" and "1 2".
bool holds_several(std::string_view cell) {
  if (cell.starts_with('[') || cell.starts_with('{')) {
    return cell.size() == 2 || cell.find_first_of(",'") != std::string_view::npos;
  }
  return cell.find_first_not_of("0123456789,;| ") == std::string_view::npos &&
         cell.find_first_of(",;| ") != std::string_view::npos && !may_mark_thousands(cell, ',') &&
         !may_mark_thousands(cell, ' ');
}

// A list would pass for one vertex's name. If both ends have that form, they are such names.
void refuse_lists(const Layout& layout, ColumnPair ends) {
  const auto find_in = [&](size_t column) {
    return std::ranges::find_if(layout.first_rows, [&](const SampledRow& row) {
      return column < row.fields.size() && holds_several(row.fields[column].text);
    });
  };
  const auto row = find_in(ends.second);
  if (row == layout.first_rows.end() || find_in(ends.first) != layout.first_rows.end()) return;
  ask(layout,
      fmt::format("{} looks like a list, not one vertex; if it is one, save an edge a row",
                  shown(row->fields[ends.second].text)),
      as_option(ends));
}

void set_weight(const Layout& layout, size_t column, Columns& columns) {
  columns.weight = column;
  if (kind_of(layout.first_rows, column) != Kind::attributes) return;
  const auto* name = std::ranges::find_if(weight_names, [&](std::string_view wanted) {
    return std::ranges::any_of(layout.first_rows, [&](const SampledRow& row) {
      return attribute_value(row.fields.back().text, wanted).has_value();
    });
  });
  columns.attribute = name != weight_names.end() ? *name : weight_names.front();
}

void find_weight(const Layout& layout, Columns& columns) {
  if (const auto named = named_weight(layout.header)) return set_weight(layout, *named, columns);
  // A multigraph's keys stand between the ends and the data.
  if (layout.header.empty() && layout.width == 4 && columns.target == 1) {
    if (kind_of(layout.first_rows, 3) == Kind::attributes) return set_weight(layout, 3, columns);
    const auto zeros = std::ranges::count_if(layout.first_rows, [](const SampledRow& row) {
      return row.fields.size() > 2 && row.fields[2].text == "0";
    });
    if (zeros * 2 > std::ssize(layout.first_rows))
      ask(layout, "column 3 is mostly 0, as a multigraph's keys are, and may hold no weights",
          "1:2:4");
  }
  std::vector<size_t> amounts;
  for (size_t column = 0; column < std::max<size_t>(layout.width, 3); ++column) {
    const bool is_named_otherwise =
        column < layout.header.size() &&
        (has_own_meaning(layout.header[column]) || names_row_id(layout.header[column]));
    const bool is_free =
        layout.header.empty() && columns.target == 1
            ? column == 2
            : column != columns.source && column != columns.target && !is_named_otherwise;
    const auto has_amount = [&](const SampledRow& row) {
      const std::string_view cell = column < row.fields.size() ? row.fields[column].text : "";
      return kind_of(cell) != Kind::time && !cell.empty() &&
             (is_digit(cell[0]) || cell[0] == '{' || to_real(cell));
    };
    if (is_free && std::ranges::any_of(layout.first_rows, has_amount)) amounts.push_back(column);
  }
  if (amounts.empty()) return;
  if (amounts.size() > 1 || amounts[0] < columns.source) {
    ask(layout,
        fmt::format("column {} may or may not hold the weights", title_of(layout, amounts[0])),
        fmt::format("{}:{}", as_option({columns.source, columns.target}), amounts[0] + 1));
  }
  set_weight(layout, amounts[0], columns);
}

}  // namespace

std::vector<std::string> split_columns(const std::string& columns) {
  if (columns.empty()) return {};
  TextList parts = split(columns, ':');
  for (std::string& part : parts) part = std::string(trim(part));
  if (parts.size() < 2 || parts.size() > 3 || std::ranges::count(parts, "") != 0) {
    refuse({}, "columns is SOURCE:TARGET or SOURCE:TARGET:WEIGHT, as in 2:3 or u:v:length, not {}",
           shown(columns));
  }
  return parts;
}

Columns given_columns(const Layout& layout, const std::vector<std::string>& parts, bool weighted) {
  // pandas names its columns from 0, which no column's number is.
  const bool are_names = std::ranges::count(parts, "0") != 0;
  const auto find = [&](const std::string& part) -> size_t {
    const auto number = are_names ? std::nullopt : to_integer(part);
    if (number && *number <= layout.width) return *number - 1;
    if (const auto column = find_column(layout.header, part)) return *column;
    ask(layout, fmt::format("there is no column {}; they count from 1", shown(part)), "1:2");
  };
  Columns columns{find(parts[0]), find(parts[1])};
  const bool has_attributes = kind_of(layout.first_rows, layout.width - 1) == Kind::attributes;
  if (parts.size() == 3 && has_attributes && !to_integer(parts[2]) &&
      std::ranges::any_of(layout.first_rows, [&](const SampledRow& row) {
        return attribute_value(row.fields.back().text, parts[2]).has_value();
      })) {
    columns.weight = layout.width - 1;
    columns.attribute = parts[2];
  } else if (parts.size() == 3) {
    set_weight(layout, find(parts[2]), columns);
  } else if (const auto named = named_weight(layout.header);
             weighted && (named || has_attributes)) {
    set_weight(layout, named.value_or(layout.width - 1), columns);
  }
  if (columns.source == columns.target || columns.weight == columns.source ||
      columns.weight == columns.target)
    ask(layout, "columns names one column twice", "1:2");
  return columns;
}

Columns find_columns(const Layout& layout, bool come_first, bool weighted) {
  const auto may_be_end = [&](size_t column) {
    return kind_of(layout.first_rows, column) != Kind::time;
  };
  std::optional<ColumnPair> ends = named_ends(layout.header);
  if (!ends || !may_be_end(ends->first) || !may_be_end(ends->second)) {
    // The reader will say more of such rows.
    const bool is_ragged =
        layout.header.empty() && std::ranges::any_of(layout.first_rows, [&](const SampledRow& row) {
          return row.fields.size() < layout.width || filled_width(row.fields) > layout.width;
        });
    if (!is_ragged && (!come_first || layout.width != 4)) refuse_other_shapes(layout);
    const bool is_networkx = layout.width == 3 && kind_of(layout.first_rows, 2) == Kind::attributes;
    const auto is_real = [&](size_t column) {
      return kind_of(layout.first_rows, column) == Kind::real;
    };
    const bool is_fixed =
        is_ragged || ((come_first || is_networkx) && layout.header.empty() &&
                      kind_of(layout.first_rows, 1) != Kind::other && is_real(0) == is_real(1));
    ends = is_fixed ? ColumnPair{0, 1} : ends_by_data(layout);
  }
  if (!layout.header.empty() &&
      point_from_to(layout.header[ends->second], layout.header[ends->first]))
    std::swap(ends->first, ends->second);
  refuse_lists(layout, *ends);
  Columns columns{ends->first, ends->second};
  if (weighted) find_weight(layout, columns);
  return columns;
}

}  // namespace ksweep::graph
