// Finding a program.
#pragma once

#include <optional>
#include <string>
#include "support/text.hpp"

namespace ksweep {

// The folders on the PATH.
TextList path_folders();

// The first executable file of this name in the folders.
std::optional<std::string> find_executable(const std::string& name, const TextList& folders);

// On the PATH, or else in `other_folders`. A name with a slash is a path already.
std::optional<std::string> find_program(const std::string& name, TextList other_folders = {});

}  // namespace ksweep
