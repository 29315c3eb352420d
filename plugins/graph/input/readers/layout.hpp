// Works out, from its first rows, how an edge list or CSV file is laid out.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/fields.hpp"

namespace ksweep::graph {

struct Layout {
  char separator = ' ';
  size_t width = 2;  // fields in a row
  size_t source = 0, target = 1;
  std::optional<size_t> weight;
  std::string_view attribute;  // the weight's name, if that column holds NetworkX's attributes
  bool has_decimal_commas = false, has_decimal_points = false;  // in the first rows' weights
  std::string unused_numbers;  // without weights: a column that might have held them
  Row header;                  // empty if there is none
  bool numbered = false;       // the first rows' ids are numbers
  std::string_view first_row;
  std::string_view body;  // from the first row of edges on
  std::vector<std::string> notes;
};

Layout find_layout(std::string_view text);

// Whether a line, which may start with blanks, is a comment.
bool is_comment(std::string_view line);

// Whether a comment may instead start with a name such as #physics.
bool may_be_hashtag(std::string_view comment);

}  // namespace ksweep::graph
