// One entry of `arguments`:
//   TYPE NAME [= VALUE]
//   [out | scratch] TYPE NAME[COUNT] [= FILL] [== FILE.npy] [rtol X] [atol X]
#pragma once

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
  double relative = 0;
  double absolute = 0;
};

// Throws Failure.
Declaration parse_declaration(const std::string& text);

}  // namespace ksweep::source
