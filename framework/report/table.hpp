// Rows as an aligned table, CSV, JSON, Markdown or LaTeX. Text stays text in each.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "report/table_layout.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

enum class Format { table, csv, json, markdown, latex };

// Throws UsageError.
Format parse_format(const std::string& name);

// Format::table holds rows back to measure them: all of them if it hides columns or fits the
// terminal, and else a few megabytes at a time. The others are written as they come.
class TableWriter {
 public:
  TableWriter(std::FILE* out, Format format, TextList columns);

  // Before the first row. In a table and in LaTeX, columns that hold numbers are aligned so anyway.
  void align_right(const TextList& columns) {
    text_.right_aligned.insert(columns.begin(), columns.end());
  }
  // These concern only Format::table.
  void hide_empty_columns() { hides_empty_columns_ = true; }
  void indent(std::size_t spaces) { indent_ = spaces; }
  void fit(TableFit fit = {}) { fit_ = std::move(fit); }

  void add(const Row& row);
  // Every row that is left of the statement.
  void add(Statement& rows);
  void finish();

 private:
  void write_line(const std::string& line);
  void write_headings();
  void write_aligned();

  std::FILE* out_;
  Format format_;
  TableText text_;  // with the rows that are held back
  std::optional<TableFit> fit_;
  bool hides_empty_columns_ = false;
  std::size_t indent_ = 0;
  std::size_t rows_written_ = 0;
  std::size_t held_bytes_ = 0;
  std::vector<std::size_t> widths_;  // empty until the headings are written
};

}  // namespace ksweep
