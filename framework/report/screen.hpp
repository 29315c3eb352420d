// Text that keeps to the width of a terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace ksweep {

// $COLUMNS, or else the width of the terminal that `out` is. A pipe or a file has no limit.
std::size_t screen_width(std::FILE* out);

// In characters.
std::size_t width_of(std::string_view text);

enum class LongWords { kept, broken };

// Breaks at blanks. There is always a line, though it may be empty.
TextList wrap(std::string_view text, std::size_t width, LongWords long_words = LongWords::broken);

// Later lines are indented by two more than the first. Control characters are spelt out.
void print_wrapped(std::FILE* out, std::string_view text, std::size_t indent = 0);

// The text's later lines start under its first. Control characters are spelt out.
void print_labelled(std::FILE* out, std::string_view label, std::string_view text,
                    std::size_t width);

// Breaks a shell command before its options, with backslashes, so that it can still be pasted.
TextList wrap_command(std::string_view command, std::size_t width);

// With "..." for what is past `bytes`, and never inside a character.
std::string abridged(const std::string& text, std::size_t bytes);

}  // namespace ksweep
