#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/json.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_held_bytes = 16 << 20;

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
  // A spreadsheet would run these as a formula, even after blanks.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos &&
      std::string_view("=+-@").find(text[first]) != std::string::npos) {
    text.insert(0, "'");
  }
  if (!text.empty() && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

std::string json_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return to_json(Value(*text));
  if (const auto* real = std::get_if<double>(&cell)) return to_json(Value(*real));
  return std::holds_alternative<std::monostate>(cell) ? "null" : plain(cell, true);
}

std::string markdown_field(const Cell& cell) {
  std::string escaped;
  const std::string text = printable(plain(cell, false));
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_markup =
        text[i] == '_' ? !is_word(i - 1) || !is_word(i + 1)
                       : std::string_view("\\|`*[]<>&~$").find(text[i]) != std::string::npos;
    if (is_markup) escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

template <class Cells, class Field>
TextList fields(const Cells& cells, Field field) {
  TextList texts;
  for (const auto& cell : cells) texts.push_back(field(Cell(cell)));
  return texts;
}

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

Format parse_format(const std::string& name) {
  const TextList names{"table", "csv", "json", "markdown"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw UsageError(fmt::format("unknown format '{}'; {}", name, suggest(name, names)));
  return static_cast<Format>(found - names.begin());
}

TableWriter::TableWriter(std::FILE* out, Format format, TextList columns)
    : out_(out), format_(format), columns_(std::move(columns)) {
  if (format == Format::csv) write_line(join(fields(columns_, csv_field), ","));
  if (format == Format::markdown) {
    write_line("| " + join(fields(columns_, markdown_field), " | ") + " |");
    write_line("| " + join(TextList(columns_.size(), "---"), " | ") + " |");
  }
  if (format == Format::json) {
    // A join may repeat a column's name, and an object would keep only one of the values.
    std::set<std::string> taken;
    for (std::string& name : columns_) {
      const std::string base = name;
      for (int copy = 1; !taken.insert(name).second; ++copy)
        name = fmt::format("{}:{}", base, copy);
      name = json_value(name) + ":";
    }
  }
}

void TableWriter::add(const Row& row) {
  if (format_ == Format::csv) write_line(join(fields(row, csv_field), ","));
  if (format_ == Format::markdown)
    write_line("| " + join(fields(row, markdown_field), " | ") + " |");
  if (format_ == Format::json) {
    std::string object = rows_written_ == 0 ? "[{" : ",\n{";
    for (std::size_t i = 0; i < row.size(); ++i) {
      object.append(i == 0 ? "" : ",").append(columns_[i]).append(json_value(row[i]));
    }
    std::fputs((object + "}").c_str(), out_);
  }
  if (format_ == Format::table) {
    held_.push_back(fields(row, [](const Cell& cell) { return printable(plain(cell, false)); }));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (std::holds_alternative<double>(row[i]) || std::holds_alternative<std::int64_t>(row[i])) {
        right_aligned_.insert(columns_[i]);
      }
      held_bytes_ += sizeof(std::string) + held_.back()[i].size();
    }
    // Only the last row can show that a column is empty.
    if (held_bytes_ > most_held_bytes && !hides_empty_columns_) write_aligned();
  }
  ++rows_written_;
}

void TableWriter::add(Statement& rows) {
  while (std::ferror(out_) == 0 && rows.step()) add(rows.row());
}

void TableWriter::finish() {
  if (format_ == Format::json) write_line(rows_written_ == 0 ? "[]" : "]");
  if (format_ == Format::table) write_aligned();
}

void TableWriter::write_line(const std::string& line) {
  std::fwrite(line.data(), 1, line.size(), out_);
  std::fputc('\n', out_);
}

void TableWriter::write_aligned() {
  const bool is_first_batch = widths_.empty();
  widths_.resize(columns_.size());
  for (const TextList& row : held_) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths_[i] = std::max(widths_[i], width_of(row[i]));
  }
  TextList heading;
  for (std::size_t i = 0; i < widths_.size(); ++i) {
    heading.push_back(printable(columns_[i]));
    if (widths_[i] != 0 || !hides_empty_columns_)
      widths_[i] = std::max(widths_[i], width_of(heading[i]));
  }
  if (is_first_batch) held_.insert(held_.begin(), heading);
  for (const TextList& row : held_) {
    std::string line(indent_, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths_[i] == 0) continue;
      const std::string padding(widths_[i] - width_of(row[i]), ' ');
      line += (right_aligned_.contains(columns_[i]) ? padding + row[i] : row[i] + padding) + "  ";
    }
    write_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  held_.clear();
  held_bytes_ = 0;
}

}  // namespace ksweep
