// What to say about a command line that is nearly right.
#pragma once

#include "cli/command.hpp"

namespace ksweep {

// For a word that stands where a command or an experiment belongs, and is a kernel's name, a file
// or NAME=VALUE. Empty if it is none of these.
std::string hint_for_misplaced(const std::string& word, const TextList& plugin_folders);

// `word` is as it was typed, with any =VALUE. `next` is the word after it, if any.
std::string hint_for_option(const Command& command, const TextList& known, const std::string& word,
                            const std::string& next);

}  // namespace ksweep
