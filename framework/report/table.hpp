// Rows as an aligned table, CSV, JSON or Markdown. Text stays text in each.
#pragma once

#include <cstdio>
#include <set>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

enum class Format { table, csv, json, markdown };

// Throws UsageError.
Format parse_format(const std::string& name);

// Format::table holds rows back to measure them, a few megabytes at a time. The others are written
// as they come.
class TableWriter {
 public:
  TableWriter(std::FILE* out, Format format, TextList columns);

  // The rest concern Format::table. Columns that hold numbers are aligned right anyway.
  void align_right(const TextList& columns) {
    right_aligned_.insert(columns.begin(), columns.end());
  }
  void hide_empty_columns() { hides_empty_columns_ = true; }
  void indent(std::size_t spaces) { indent_ = spaces; }

  void add(const Row& row);
  // Every row that is left of the statement.
  void add(Statement& rows);
  void finish();

 private:
  void write_line(const std::string& line);
  void write_aligned();

  std::FILE* out_;
  Format format_;
  TextList columns_;
  std::set<std::string> right_aligned_;
  bool hides_empty_columns_ = false;
  std::size_t indent_ = 0;
  std::size_t rows_written_ = 0;
  std::vector<TextList> held_;
  std::size_t held_bytes_ = 0;
  std::vector<std::size_t> widths_;  // empty until the heading is written
};

}  // namespace ksweep
