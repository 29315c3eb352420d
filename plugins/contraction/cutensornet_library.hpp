// Finds and opens cuTensorNet, which is NVIDIA's to distribute and takes long to load.
#pragma once

#include <string>

namespace contraction {

// Skips the trial, and says how to get the library. A sweep takes every variant unless it names
// some, and must not fail for lack of an optional one.
[[noreturn]] void lack_cutensornet(const std::string& cause, const char* and_then = "");

// Opens the library at the first call. Ends the trial if that cannot be done.
void* cutensornet_function(const char* name);

}  // namespace contraction
