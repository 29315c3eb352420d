// How the rows of an edge list or CSV file are laid out: separator, titles, header and body.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/fields.hpp"

namespace ksweep::graph {

struct SampledRow {
  std::string_view line;
  Row fields;
};
using Rows = std::span<const SampledRow>;

struct Layout {
  char separator = ' ';
  size_t width = 2;        // fields in a row
  Row header;              // empty if there is none
  std::string_view sizes;  // the lines above the edges that may count vertices and edges
  std::string_view top;    // from the header or the first row on, for messages
  std::string_view body;   // from the first row of edges on
  std::vector<SampledRow> first_rows;  // of the body
  std::vector<std::string> notes;
};

// `named` are the names, if any, that the header is known to hold.
Layout find_layout(std::string_view text, const std::vector<std::string>& named);

// Refuses the table for this doubt, shows its first rows, and says how to settle it.
[[noreturn]] void ask(const Layout& layout, std::string_view doubt, std::string_view example);

// Whether a line, which may start with blanks, is a comment.
bool is_comment(std::string_view line);

// Whether a comment may instead start with a name such as #physics.
bool may_be_hashtag(std::string_view comment);

}  // namespace ksweep::graph
