#include "readers/column_sample.hpp"

#include <algorithm>
#include <iterator>

#include "hash.hpp"
#include "readers/cells.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t sampled_rows = 4096;
constexpr size_t fewest_rows_of_key = 3;
constexpr size_t fewest_rows_of_tree = 5;
constexpr size_t fewest_rows_of_order = 10;

uint64_t name_of(const Row& row, size_t column) {
  const std::string_view cell = column < row.size() ? row[column].text : "";
  const auto number = to_id(cell);
  return number ? *number : std::hash<std::string_view>()(cell);
}

}  // namespace

ColumnSample::ColumnSample(const Layout& layout)
    : layout_(layout), cells_(std::min(layout.width, most_columns_compared)) {
  const std::string_view body = layout.body;
  const size_t stride = body.size() / sampled_rows;
  Lines lines(body);
  Row row;
  std::string_view line;
  for (size_t taken = 0; lines.next(line);) {
    if (is_comment(line) || !split_row(line, layout.separator, row) || filled_width(row) < 2)
      continue;
    for (size_t i = 0; i < cells_.size(); ++i) cells_[i].push_back(name_of(row, i));
    // Even steps could fall in with the period of a grid.
    ++taken;
    const size_t next = std::min(taken * stride + mix_bits(taken) % (stride + 1), body.size());
    if (next <= body.size() - lines.rest().size()) continue;
    is_whole_ = false;
    lines = Lines(body.substr(next));
    lines.next(line);
  }
  distinct_ = cells_;
  for (Names& names : distinct_) {
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
  }
}

Likeness ColumnSample::likeness(ColumnPair pair) const {
  const Names& one = distinct_[pair.first];
  const Names& other = distinct_[pair.second];
  Names both;
  std::ranges::set_intersection(one, other, std::back_inserter(both));
  if (rows() == 0) return {};
  const size_t either = one.size() + other.size() - both.size();
  const bool is_of_one_kind =
      kind_of(layout_.first_rows, pair.first) == kind_of(layout_.first_rows, pair.second);
  const bool ranges_meet = one.front() <= other.back() && other.front() <= one.back();
  // A sample of a very large graph meets hardly any name twice.
  const bool is_too_thin = !is_whole_ && std::min(one.size(), other.size()) * 2 > rows();
  const double share = static_cast<double>(both.size()) / static_cast<double>(either);
  Likeness found{.pair = pair,
                 .shared = both.size(),
                 .share = share,
                 .overlaps = is_whole_
                                 ? share > 0.1
                                 : share > 0 || (is_too_thin && is_of_one_kind && ranges_meet)};
  for (size_t i = 0; i < rows(); ++i) {
    found.loops += cells_[pair.first][i] == cells_[pair.second][i] ? 1 : 0;
    found.is_ordered = found.is_ordered && cells_[pair.first][i] <= cells_[pair.second][i];
  }
  return found;
}

// Whole weights are often in the range of the ids, so a rival must be clearly better: by its
// names, or by being free of the loops and the disorder that unrelated columns have.
bool ColumnSample::fits_better(const Likeness& rival, const Likeness& own) const {
  const size_t chance = is_whole_ ? 1 : 8;
  if (rival.share > 2 * own.share && rival.shared > own.shared + chance) return true;
  if (rival.shared == 0 || rival.share < own.share * 0.8) return false;
  return (is_whole_ && own.loops > 0 && rival.loops == 0) ||
         (rows() >= fewest_rows_of_order && rival.is_ordered && !own.is_ordered);
}

bool ColumnSample::is_key(size_t column) const {
  if (rows() < fewest_rows_of_key || distinct_[column].size() < rows()) return false;
  // Distant rows of any large graph differ, but only row numbers also rise from each to the next.
  const auto falls = [&](const SampledRow& row, const SampledRow& next) {
    return name_of(row.fields, column) >= name_of(next.fields, column);
  };
  return is_whole_ ||
         std::ranges::adjacent_find(layout_.first_rows, falls) == layout_.first_rows.end();
}

bool ColumnSample::is_path() const {
  const auto follows = [&](size_t column) {
    for (size_t i = 0; i + 1 < rows(); ++i) {
      if (cells_[column][i] != cells_[column - 1][i] + 1) return false;
    }
    return true;
  };
  const bool may_hold_parents = rows() >= fewest_rows_of_tree && distinct_[2].size() > 1 &&
                                std::ranges::equal(cells_[2], cells_[1], std::less());
  return follows(1) && !follows(2) && !may_hold_parents;
}

bool ColumnSample::is_star(ColumnPair pair) const {
  return rows() < fewest_rows_of_key ||
         (distinct_[pair.first].size() == 1 && distinct_[pair.second].size() == rows());
}

}  // namespace ksweep::graph
