// What PTX tells of its kernels.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"

namespace ksweep::source {

struct Entry {
  std::string symbol;
  std::string name;      // as in the source, with its namespaces
  Texts params;          // PTX's types, as "u64" and "f32"; "b8[16]" for a struct
  bool reads_y = false;  // threadIdx.y, itself or in a function that it may call
  bool reads_z = false;
};

std::vector<Entry> entries_of(const std::string& ptx);

// A line that makes the compiler instantiate a template's kernel, and lets find_entry know its
// symbol. Empty for a plain name. `label` tells one such line from another.
std::string instantiation(const std::string& name, const std::string& label);

// These throw Failure.

// With no `name`, the only kernel besides the symbol `other`.
Entry find_entry(const std::string& ptx, const std::string& name, const std::string& label,
                 const std::string& other = "");
// A launch with arguments of other sizes would read garbage.
void require_fit(const Entry& entry, const std::vector<Argument>& arguments);

}  // namespace ksweep::source
