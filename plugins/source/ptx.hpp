// What PTX tells of its kernels and variables.
#pragma once

#include <ksweep/sdk/launch.hpp>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace ksweep::source {

struct EntryParam {
  char kind = 'b';  // PTX's letter: 'f' for a real, 'b' for bits, as a struct is
  std::size_t bytes = 0;
};

struct Entry {
  std::string symbol;
  std::string name;  // as in the source, with its namespaces
  std::vector<EntryParam> params;
  std::string code;  // its body, and those of the functions that it calls
  Shape cluster{1};
  bool has_dynamic_shared = false;

  // threadIdx along 'y' or 'z'.
  bool reads_thread(char axis) const { return contains(code, std::string("%tid.") + axis); }
};

// A __constant__ or __device__ variable.
struct Variable {
  std::string symbol;
  std::string name;  // without its namespaces
  bool is_constant = false;
  bool has_values = false;  // other than zeros
};

std::vector<Entry> entries_of(const std::string& ptx);
std::vector<Variable> variables_of(const std::string& ptx);

// A line that makes the compiler instantiate a template's kernel, and lets find_entry know its
// symbol. Empty for a plain name. `label` tells one such line from another.
std::string instantiation(const std::string& name, const std::string& label);

// These throw Failure.

// With no `name`, the only kernel besides the symbol `other`.
Entry find_entry(const std::string& ptx, const std::string& name, const std::string& label,
                 const std::string& other = "");
// A launch with arguments of other sizes or types would read garbage.
void require_fit(const Entry& entry, const std::vector<Argument>& arguments);

}  // namespace ksweep::source
