// A kernel's arguments for one problem: their lengths, their contents, and the arrays that hold
// them.
#pragma once

#include <ksweep/sdk/setup.hpp>
#include <optional>
#include <vector>

#include "declaration.hpp"
#include "expression.hpp"
#include "text.hpp"

namespace ksweep::source {

struct Argument {
  Declaration declared;
  std::size_t count = 0;
  std::optional<std::string> initial;   // from a file: the bytes that every run starts from
  std::optional<std::string> expected;  // from a file
  const ksweep_array* array = nullptr;

  bool is_array() const { return declared.role != Role::scalar; }
  std::size_t bytes() const { return count * declared.type.bytes; }
};

// Everything here throws Failure, naming the argument.

// Checks the declarations, reads their files, and adds the arrays' lengths to `names`.
std::vector<Argument> read_arguments(const Texts& declarations, const std::string& directory,
                                     Names& names);
// Has the host make the arrays, and moves the files' bytes there.
void add_arrays(std::vector<Argument>& arguments, const Names& names, Setup& setup);
// Writes an array that is random or constant. The seed and its name decide its numbers.
void generate(const Argument& argument, const Names& names, std::uint64_t seed, void* to);

Bits scalar_value(const Declaration& declared, const Names& names);

}  // namespace ksweep::source
