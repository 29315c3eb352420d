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

}  // namespace ksweep::source
