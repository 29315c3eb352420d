// Small things done to text and files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ksweep::source {

using Texts = std::vector<std::string>;

std::string_view trim(std::string_view text);
// Without the empty parts.
Texts split(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const Texts& parts, std::string_view separator);

bool is_name_character(char character);
bool is_name(std::string_view text);
// Such a parameter is a macro.
bool is_in_capitals(std::string_view name);
bool contains(std::string_view text, std::string_view part);
// Whether `name` is a whole word of `code`.
bool mentions(const std::string& code, const std::string& name);

// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);

std::optional<std::string> read_file(const std::string& path);
// The file, in a folder that is made if need be, appears whole or not at all. False on failure.
bool write_file(const std::string& path, std::string_view bytes);

}  // namespace ksweep::source
