// An experiment that is written in a comment of a CUDA file.
#pragma once

#include <string>

#include "plan/experiment.hpp"

namespace ksweep {

bool is_kernel_file(const std::string& path);

// The comment that opens with the word ksweep, after as many empty lines as come before it, so that
// its lines keep their numbers. Throws InputError.
std::string experiment_in_comment(const std::string& source);

// Makes the source plugin, and the file at `path`, the defaults of a sweep in that file.
void default_to_kernel_file(Sweep& sweep, const std::string& path);

}  // namespace ksweep
