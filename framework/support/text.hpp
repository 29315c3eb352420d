// Small things done to text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ksweep {

using TextList = std::vector<std::string>;

std::string join(const TextList& parts, std::string_view separator);
TextList split(std::string_view text, char separator);
// At any of the separators, and without the empty parts.
TextList split_words(std::string_view text, std::string_view separators = " \t\r\n");
std::string_view trim(std::string_view text);

// The known name of which this one is a slip or the start; empty if there is none.
std::string near_miss(std::string_view name, const TextList& known);
// The end of a message about an unknown name: "did you mean 'x'? (known: x, y)", or "known: x, y".
std::string suggest(std::string_view name, const TextList& known);

// Safe for a terminal: control characters are written as escapes.
std::string printable(std::string_view text);

// One word for a POSIX shell, quoted only if it has to be.
std::string shell_word(const std::string& text);

// With $HOME for the ~ of a name that starts with ~/.
std::string with_home(const std::string& name);

// "1 trial", "2 trials".
std::string plural(std::size_t count, std::string_view noun);

// The present moment in UTC, as 2026-01-31T09:30:00.123Z.
std::string utc_now();

}  // namespace ksweep
