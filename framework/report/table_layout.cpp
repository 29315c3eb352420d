#include "report/table_layout.hpp"

#include <algorithm>

#include "report/screen.hpp"

namespace ksweep {
namespace {

using Widths = std::vector<std::size_t>;

constexpr std::size_t column_gap = 2;
constexpr std::size_t indent_of_grouped_rows = 2;
// Text is wrapped to the first to make room for optional columns, and to the second at worst.
constexpr std::size_t easy_text_width = 28;
constexpr std::size_t least_text_width = 8;

std::size_t span_of(const Widths& widths) {
  std::size_t span = 0;
  for (const std::size_t width : widths) span += width == 0 ? 0 : width + column_gap;
  return span - std::min(span, column_gap);
}

class Fitter {
 public:
  Fitter(const TableText& table, Widths widths, std::size_t room)
      : table_(table), room_(room), whole_(std::move(widths)) {
    for (const std::size_t column : columns_named(table.headings)) wrap_heading(column);
    widths_ = whole_;
  }

  TableLayout fit(const TableFit& fit) {
    const std::vector<std::size_t> notes = columns_named({fit.note});
    const std::vector<std::size_t> optional = columns_named(fit.optional);
    std::vector<std::size_t> shared = columns_named(fit.shared);
    std::erase_if(shared, [&](std::size_t column) { return !is_uniform(column); });
    const std::vector<std::size_t> above = columns_named(fit.above);
    for (const auto& columns : {above, notes, optional, shared}) {
      for (const std::size_t column : columns) widths_[column] = 0;
    }
    narrow_text();
    for (const std::size_t column : optional) {
      if (!is_uniform(column)) add_if_room(column, easy_width(column));
    }
    widen_text();
    for (const auto& columns : {notes, shared, optional}) {
      for (const std::size_t column : columns) add_if_room(column, whole_[column]);
    }
    const std::size_t note = !notes.empty() && widths_[notes[0]] == 0 ? notes[0] : SIZE_MAX;
    for (const std::size_t column : above) whole_[column] = 0;
    return {widths_, note, above, remarks(note, fit.quotes_first_row)};
  }

 private:
  // Without those that are empty and hidden.
  std::vector<std::size_t> columns_named(const TextList& names) const {
    std::vector<std::size_t> columns;
    for (const std::string& name : names) {
      const std::size_t column = std::ranges::find(table_.headings, name) - table_.headings.begin();
      if (column < whole_.size() && whole_[column] != 0) columns.push_back(column);
    }
    return columns;
  }

  void wrap_heading(std::size_t column) {
    std::size_t width = 1;
    for (const std::string& word : split_words(table_.headings[column]))
      width = std::max(width, width_of(word));
    for (const TextList& row : table_.rows) width = std::max(width, width_of(row[column]));
    whole_[column] = width;
  }

  bool is_text(std::size_t column) const {
    return !table_.right_aligned.contains(table_.headings[column]);
  }

  bool is_uniform(std::size_t column) const {
    return std::ranges::all_of(
        table_.rows, [&](const TextList& row) { return row[column] == table_.rows[0][column]; });
  }

  std::size_t easy_width(std::size_t column) const {
    return is_text(column) ? std::min(whole_[column], easy_text_width) : whole_[column];
  }

  void add_if_room(std::size_t column, std::size_t width) {
    if (widths_[column] == 0 && span_of(widths_) + column_gap + width <= room_)
      widths_[column] = width;
  }

  std::size_t longest_word(std::size_t column) const {
    std::size_t longest = 0;
    const auto measure = [&](const std::string& text) {
      for (const std::string& word : split_words(text)) longest = std::max(longest, width_of(word));
    };
    measure(table_.headings[column]);
    for (const TextList& row : table_.rows) measure(row[column]);
    return longest;
  }

  // Words are broken only if wrapping between them is not enough.
  void narrow_text() {
    Widths words;
    for (std::size_t column = 0; column < widths_.size(); ++column)
      words.push_back(longest_word(column));
    for (const Widths& least : {words, Widths(widths_.size())}) {
      for (std::size_t most = easy_text_width; most >= least_text_width; --most) {
        for (std::size_t column = 0; column < widths_.size(); ++column) {
          if (is_text(column))
            widths_[column] = std::min(widths_[column], std::max(most, least[column]));
        }
        if (span_of(widths_) <= room_) return;
      }
    }
  }

  void widen_text() {
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      const std::size_t spare = room_ - std::min(room_, span_of(widths_));
      if (widths_[column] != 0) widths_[column] = std::min(whole_[column], widths_[column] + spare);
    }
  }

  TextList remarks(std::size_t note, bool quotes_first_row) const {
    TextList of_all;
    TextList of_first;
    TextList absent;
    for (const std::size_t column : columns_named(table_.headings)) {
      if (widths_[column] != 0 || column == note || table_.rows.empty()) continue;
      const std::string& heading = table_.headings[column];
      const std::string& first = table_.rows[0][column];
      const bool is_common = is_uniform(column);
      if (!first.empty() && (is_common || quotes_first_row)) {
        (is_common ? of_all : of_first).push_back((heading + " ").append(first));
      } else if (!is_common) {
        absent.push_back(heading);
      }
    }
    TextList lines;
    if (!of_all.empty())
      lines.push_back((table_.rows.size() > 1 ? "In each row: " : "Also: ") + join(of_all, ", "));
    if (!of_first.empty())
      lines.push_back("First row (a wider terminal shows all): " + join(of_first, ", "));
    if (!absent.empty()) lines.push_back("A wider terminal also shows: " + join(absent, ", "));
    return lines;
  }

  const TableText& table_;
  std::size_t room_;
  Widths whole_;
  Widths widths_;
};

}  // namespace

TableLayout fit_table(const TableText& table, Widths widths, const TableFit& fit,
                      std::size_t room) {
  if (span_of(widths) <= room) return {std::move(widths)};
  const std::size_t indent = fit.above.empty() ? 0 : indent_of_grouped_rows;
  TableLayout layout = Fitter(table, std::move(widths), room - indent).fit(fit);
  layout.indent = indent;
  return layout;
}

TextList lines_of_row(const TextList& cells, const TableText& table, const TableLayout& layout) {
  TextList lines(1);
  for (std::size_t column = 0, start = 0; column < cells.size(); ++column) {
    const std::size_t width = layout.widths[column];
    if (width == 0) continue;
    const bool is_right = table.right_aligned.contains(table.headings[column]);
    const TextList parts = wrap(cells[column], width);
    lines.resize(std::max(lines.size(), parts.size()));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::size_t at = start + (is_right ? width - width_of(parts[i]) : 0);
      lines[i].append(at - width_of(lines[i]), ' ').append(parts[i]);
    }
    start += width + column_gap;
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return lines;
}

}  // namespace ksweep
