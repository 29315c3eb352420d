// The fields of a row in an edge list or CSV file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ksweep::graph {

struct Field {
  std::string_view text;  // without its quotes and surrounding blanks
  bool quoted = false;

  // With each doubled quote made single.
  std::string unescaped() const;
};

using Row = std::vector<Field>;

// The separator ' ' stands for any run of blanks, and with it a comment may follow the ids.
// NetworkX's {...} and (...) are one field each, unless `opens_tuple` and the line is just one
// tuple, as Python prints an edge. False if a quote is left open.
bool split_row(std::string_view line, char separator, Row& row, bool opens_tuple = true);

// How many fields there are up to the last one that holds something.
size_t filled_width(const Row& row);

// Whether the text starts as a spreadsheet's failed formula does, as in #N/A.
bool is_formula_error(std::string_view text);

// An id as people and their tools write whole numbers: 7, 007, +7, 7.0 or 7e+00.
std::optional<uint64_t> to_id(std::string_view text);

}  // namespace ksweep::graph
