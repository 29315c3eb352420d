// Which columns of a table hold an edge's ends and its weight. Where that is in doubt, it asks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/layout.hpp"

namespace ksweep::graph {

struct Columns {
  size_t source = 0, target = 1;
  std::optional<size_t> weight;
  std::string attribute;  // the weight's name, if its column holds NetworkX's attributes
};

// The parts of "u:v:length"; none for "".
std::vector<std::string> split_columns(const std::string& columns);

// `parts` are the user's, from split_columns.
Columns given_columns(const Layout& layout, const std::vector<std::string>& parts, bool weighted);

// `come_first` if the format puts the ends first.
Columns find_columns(const Layout& layout, bool come_first, bool weighted);

}  // namespace ksweep::graph
