// A kernel's arguments for one problem: their lengths and their contents on the host.
#pragma once

#include <optional>
#include <vector>

#include "declaration.hpp"
#include "expression.hpp"
#include "text.hpp"

namespace ksweep::source {

struct Argument {
  Declaration declared;
  std::size_t count = 0;
  std::optional<std::string> initial;   // the bytes that every run starts from; else poison
  std::optional<std::string> expected;  // from a file

  bool is_array() const { return declared.role != Role::scalar; }
  std::size_t bytes() const { return count * declared.type.bytes; }
};

// Everything here throws Failure, naming the argument.

// Checks the declarations, reads their files, and adds the arrays' lengths to `names`.
std::vector<Argument> read_arguments(const Texts& declarations, const std::string& directory,
                                     Names& names);
// Fills the arrays that are random or constant. The seed and the array's name decide its numbers.
void generate(std::vector<Argument>& arguments, const Names& names, std::uint64_t seed);

Bits scalar_value(const Declaration& declared, const Names& names);

}  // namespace ksweep::source
