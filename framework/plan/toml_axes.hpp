// Values, lists and ranges in TOML. Everything here throws InputError.
#pragma once

#include <toml++/toml.h>

#include <string>

#include "plan/experiment.hpp"

namespace ksweep {

inline int line_of(const toml::node& node) { return static_cast<int>(node.source().begin.line); }

toml::table parse_toml(const std::string& text);
const toml::table& table_of(const toml::node& node, const std::string& name, const char* example);
void require_known_keys(const toml::table& table, const std::string& where, const TextList& known);

Written read_scalar(const toml::node& node, const std::string& name);
Written read_text(const toml::node& node, const std::string& name);

// Expands the axes of one file, and refuses it once they are too long to be meant.
class AxisReader {
 public:
  // A value, a range, or a list of values, ranges and lists of text.
  Axis read(const toml::node& node, const std::string& name);
  // The same, but not empty.
  Axis read_filled(const toml::node& node, const std::string& name);
  // Also takes { x = ..., y = ..., z = ... }.
  Axis read_shapes(const toml::node& node, const std::string& name);

 private:
  void add(Axis& axis, Written value);
  void add_item(Axis& axis, const toml::node& node);
  void add_range(Axis& axis, const toml::table& range);
  template <class Number>
  void add_progression(Axis& axis, int line, Number from, Number to, Number by, bool multiplies);

  std::size_t values_in_file_ = 0;
};

}  // namespace ksweep
