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
  std::size_t place = 0;  // of its entry in `arguments`, which a struct's members share
  std::optional<StructDeclaration> owner;
  std::optional<std::size_t> twin;  // of a symbol: the input whose values it has

  bool is_array() const { return declared.role != Role::scalar; }
  std::size_t bytes() const { return count * declared.type.bytes; }
  // Of the scalar or the pointer.
  std::size_t passed_bytes() const { return is_array() ? sizeof(void*) : declared.type.bytes; }
};

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

// Everything here throws Failure, naming the argument.

// Checks the declarations, reads their files, and adds the arrays' lengths to `names`.
std::vector<Argument> read_arguments(const Texts& declarations, const std::string& directory,
                                     Names& names);
// Has the host make the arrays, and moves the files' bytes there.
void add_arrays(std::vector<Argument>& arguments, const Names& names, Setup& setup);
// Writes an array that is random or constant. The seed and its name decide its numbers.
void generate(const Argument& argument, const Names& names, std::uint64_t seed, void* to);

// Scalars may depend on a trial, so read_arguments leaves them to this.
void check_scalars(const std::vector<Argument>& arguments, const Names& names);
Bits scalar_value(const Declaration& declared, const Names& names);

// What a function is passed in one place: an argument, or the members of a struct.
using Parameter = std::vector<const Argument*>;
// Without the symbols.
std::vector<Parameter> parameters_of(const std::vector<Argument>& arguments);

// Where the members lie, each aligned to its size as in C, and last where they end.
std::vector<std::size_t> offsets_of(const Parameter& parameter);

}  // namespace ksweep::source
