// One entry of `arguments`:
//   TYPE NAME [= VALUE]
//   [out | scratch] TYPE NAME[COUNT] [= FILL] [== FILE.npy] [rtol X] [atol X] [any_order]
//   __constant__ or __device__, and then a scalar or an input
//   TYPE NAME { MEMBER; MEMBER }
#pragma once

#include <ksweep/sdk/arrays.hpp>
#include <optional>
#include <string>

#include "element.hpp"
#include "text.hpp"

namespace ksweep::source {

enum class Role { scalar, input, output, scratch };

struct Declaration {
  Role role = Role::scalar;
  Element type;
  std::string spelling;  // of the type, for C++
  bool is_symbol = false;
  std::string name;
  std::string count;     // empty if a file gives it
  std::string value;     // of a scalar, or what fills an array; empty for poison
  std::string expected;  // a file
  Tolerance tolerance;
  bool is_in_any_order = false;
};

// A struct that is passed by value.
struct StructDeclaration {
  std::string type;
  std::string name;
  Texts members;
};

// These throw Failure.
Declaration parse_declaration(const std::string& text);
// Nothing if `text` declares no struct.
std::optional<StructDeclaration> parse_struct(const std::string& text);

}  // namespace ksweep::source
