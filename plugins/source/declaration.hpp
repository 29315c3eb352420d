// One entry of `arguments`:
//   TYPE NAME [= VALUE]
//   [out | scratch] TYPE NAME[COUNT] [= FILL] [== FILE.npy] [rtol X] [atol X] [any_order]
#pragma once

#include <ksweep/sdk/arrays.hpp>
#include <string>

#include "element.hpp"

namespace ksweep::source {

enum class Role { scalar, input, output, scratch };

struct Declaration {
  Role role = Role::scalar;
  Element type;
  std::string name;
  std::string count;     // empty if a file gives it
  std::string value;     // of a scalar, or what fills an array; empty for poison
  std::string expected;  // a file
  Tolerance tolerance;
  bool is_in_any_order = false;
};

// Throws Failure.
Declaration parse_declaration(const std::string& text);

}  // namespace ksweep::source
