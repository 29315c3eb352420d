// Looking for names in source code.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include "support/text.hpp"

namespace ksweep::source {

using Texts = TextList;

bool is_name_character(char character);
bool is_name(std::string_view text);
// Such a parameter is a macro.
bool is_in_capitals(std::string_view name);
bool contains(std::string_view text, std::string_view part);
// Whether `name` is a whole word of `code`.
bool mentions(const std::string& code, const std::string& name);

// Names, numbers and quoted literals whole, and other characters singly.
Texts tokens_of(std::string_view code);
// The place after the string or character literal that begins at `start`.
std::size_t end_of_literal(std::string_view code, std::size_t start);
// At the separators outside of brackets. The parts are trimmed, and none is empty.
Texts split_outer(std::string_view text, char separator, std::string_view openers = "([{",
                  std::string_view closers = ")]}");

}  // namespace ksweep::source
