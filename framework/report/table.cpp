#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/json.hpp"
#include "report/markup_text.hpp"
#include "report/screen.hpp"
#include "support/formulas.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_held_bytes = 16 << 20;
constexpr std::size_t note_indent = 4;

// People get the 15 digits that the sqlite3 shell shows; programs get every digit.
std::string plain(const Cell& cell, bool exact) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&cell)) {
    return exact ? fmt::format("{}", *real) : fmt::format("{:.15g}", *real);
  }
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr ? *text : "";
}

std::string csv_field(const Cell& cell) {
  std::string text = plain(cell, true);
  if (!std::holds_alternative<std::string>(cell)) return text;
  if (needs_formula_guard(text)) text.insert(0, "'");
  if (!text.empty() && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

std::string json_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return to_json(Value(*text));
  if (const auto* real = std::get_if<double>(&cell)) return to_json(Value(*real));
  return std::holds_alternative<std::monostate>(cell) ? "null" : plain(cell, true);
}

std::string markdown_field(const Cell& cell) { return markdown_text(plain(cell, false)); }

std::string latex_field(const Cell& cell) { return latex_text(plain(cell, false)); }

template <class Cells, class Field>
TextList fields(const Cells& cells, Field field) {
  TextList texts;
  for (const auto& cell : cells) texts.push_back(field(Cell(cell)));
  return texts;
}

}  // namespace

Format parse_format(const std::string& name) {
  const TextList names{"table", "csv", "json", "markdown", "latex"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw UsageError(fmt::format("unknown format '{}'; {}", name, suggest(name, names)));
  return static_cast<Format>(found - names.begin());
}

TableWriter::TableWriter(std::FILE* out, Format format, TextList columns)
    : out_(out), format_(format), text_{std::move(columns)} {
  if (format == Format::json) {
    // A join may repeat a column's name, and an object would keep only one of the values.
    std::set<std::string> taken;
    for (std::string& name : text_.headings) {
      const std::string base = name;
      for (int copy = 1; !taken.insert(name).second; ++copy)
        name = fmt::format("{}:{}", base, copy);
      name = json_value(name) + ":";
    }
  }
}

void TableWriter::write_headings() {
  const TextList& names = text_.headings;
  if (format_ == Format::csv) write_line(join(fields(names, csv_field), ","));
  if (format_ == Format::markdown) {
    write_line("| " + join(fields(names, markdown_field), " | ") + " |");
    write_line("| " + join(TextList(names.size(), "---"), " | ") + " |");
  }
  if (format_ == Format::latex) {
    std::string alignment;
    for (const std::string& name : names)
      alignment += text_.right_aligned.contains(name) ? 'r' : 'l';
    write_line(fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline", alignment,
                           join(fields(names, latex_field), " & ")));
  }
}

void TableWriter::add(const Row& row) {
  for (std::size_t i = 0; i < row.size() && (format_ == Format::table || rows_written_ == 0); ++i) {
    if (std::holds_alternative<double>(row[i]) || std::holds_alternative<std::int64_t>(row[i]))
      text_.right_aligned.insert(text_.headings[i]);
  }
  if (rows_written_ == 0) write_headings();
  if (format_ == Format::latex) write_line(join(fields(row, latex_field), " & ") + R"( \\)");
  if (format_ == Format::csv) write_line(join(fields(row, csv_field), ","));
  if (format_ == Format::markdown)
    write_line("| " + join(fields(row, markdown_field), " | ") + " |");
  if (format_ == Format::json) {
    std::string object = rows_written_ == 0 ? "[{" : ",\n{";
    for (std::size_t i = 0; i < row.size(); ++i) {
      object.append(i == 0 ? "" : ",").append(text_.headings[i]).append(json_value(row[i]));
    }
    std::fputs((object + "}").c_str(), out_);
  }
  if (format_ == Format::table) {
    text_.rows.push_back(
        fields(row, [](const Cell& cell) { return printable(plain(cell, false)); }));
    for (const std::string& cell : text_.rows.back())
      held_bytes_ += sizeof(std::string) + cell.size();
    // Only the last row can show that a column is empty.
    if (held_bytes_ > most_held_bytes && !hides_empty_columns_ && !fit_) write_aligned();
  }
  ++rows_written_;
}

void TableWriter::add(Statement& rows) {
  while (std::ferror(out_) == 0 && rows.step()) add(rows.row());
}

void TableWriter::finish() {
  if (rows_written_ == 0) write_headings();
  if (format_ == Format::latex) write_line("\\hline\n\\end{tabular}");
  if (format_ == Format::json) write_line(rows_written_ == 0 ? "[]" : "]");
  if (format_ == Format::table) write_aligned();
}

void TableWriter::write_line(const std::string& line) {
  std::fwrite(line.data(), 1, line.size(), out_);
  std::fputc('\n', out_);
}

void TableWriter::write_aligned() {
  const bool is_first_batch = widths_.empty();
  widths_.resize(text_.headings.size());
  for (const TextList& row : text_.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths_[i] = std::max(widths_[i], width_of(row[i]));
  }
  TextList headings;
  for (std::size_t i = 0; i < widths_.size(); ++i) {
    headings.push_back(printable(text_.headings[i]));
    if (widths_[i] != 0 || !hides_empty_columns_)
      widths_[i] = std::max(widths_[i], width_of(headings[i]));
  }
  const std::size_t room = screen_width(out_) - indent_;
  const TableLayout layout = fit_ ? fit_table(text_, widths_, *fit_, room) : TableLayout{widths_};
  const auto write_lines = [&](const TextList& lines, std::size_t indent) {
    for (const std::string& line : lines)
      write_line(std::string(indent_ + layout.indent + indent, ' ') + line);
  };
  if (is_first_batch) write_lines(lines_of_row(headings, text_, layout), 0);
  for (TextList last; const TextList& row : text_.rows) {
    TextList above;
    for (const std::size_t column : layout.above) above.push_back(row[column]);
    std::erase(above, "");
    if (std::exchange(last, above) != above) print_wrapped(out_, join(above, ", "));
    write_lines(lines_of_row(row, text_, layout), 0);
    if (layout.note < row.size() && !row[layout.note].empty())
      write_lines(wrap(row[layout.note], room - layout.indent - note_indent), note_indent);
  }
  for (const std::string& remark : layout.remarks)
    print_wrapped(out_, remark, indent_ + layout.indent);
  text_.rows.clear();
  held_bytes_ = 0;
}

}  // namespace ksweep
