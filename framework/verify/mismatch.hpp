// Comparing an output with its answer on the host, and saying how they differ.
#pragma once

#include <string>

#include "verify/arrays.hpp"

namespace ksweep {

struct Mismatch {
  std::string message;  // empty if they match
  double max_error = 0;
};

// `values` are on the host and have the output's layout.
Mismatch compare_on_host(const GuardedArray& output, const void* values);
// The same without the message, which takes a second pass.
bool matches_answer(const GuardedArray& output, const void* values);

// The scan that compares `values` with `right`, both in one memory.
Scan comparing(const GuardedArray& output, const void* values, const void* right);
// Whether that scan is not enough, since the elements must be sorted or shown to the plugin.
bool needs_host(const GuardedArray& output);

// By value; elements that are no numbers by their bytes.
void sort_elements(const GuardedArray& array, void* values);

}  // namespace ksweep
