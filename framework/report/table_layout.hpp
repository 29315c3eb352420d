// How a table that is too wide for the terminal makes room.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace ksweep {

// By the columns' names. If these are not enough, the widest columns of text are wrapped.
struct TableFit {
  TextList above;                 // go on a line above the rows that have them in common
  TextList shared;                // said once under the table, if all rows agree
  TextList optional;              // the same, or else left out; the most wanted first
  std::string note;               // goes on lines of its own, under its row
  bool quotes_first_row = false;  // for the columns that are left out
};

struct TableText {
  TextList headings;
  std::vector<TextList> rows;
  std::set<std::string> right_aligned;
};

struct TableLayout {
  std::vector<std::size_t> widths;  // 0 for a column that is not shown
  std::size_t note = SIZE_MAX;      // the column that goes under its row
  std::vector<std::size_t> above;
  TextList remarks;        // on the columns that are not shown
  std::size_t indent = 0;  // of the rows, under what stands above them
};

// `widths` would hold every cell and heading whole.
TableLayout fit_table(const TableText& table, std::vector<std::size_t> widths, const TableFit& fit,
                      std::size_t room);

// Of one row, or of the headings.
TextList lines_of_row(const TextList& cells, const TableText& table, const TableLayout& layout);

}  // namespace ksweep
