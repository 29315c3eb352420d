// Writing bash in which the user's text stays text.
#pragma once

#include <map>
#include <string>

#include "core/value.hpp"

namespace ksweep {

bool has_control_character(std::string_view text);
bool is_variable_name(std::string_view text);

// One word on one line, whatever it holds.
std::string bash_word(const std::string& text);
std::string bash_words(const TextList& words);

// The inside of an array's brackets, indented, with a line for each row of words.
std::string bash_rows(const std::vector<TextList>& rows);

// A command that writes `text`, which ends with a line break, to the file.
std::string bash_file(const std::string& path, const std::string& text);

// Replaces each @NAME@ in `form`, and does not look into what it puts there.
std::string fill_in(std::string_view form, const std::map<std::string, std::string>& parts);

}  // namespace ksweep
