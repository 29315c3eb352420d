// Small things done to text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ksweep {

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);

// The end of a message about an unknown name: "did you mean 'x'? (known: x, y)".
std::string suggest(std::string_view name, const std::vector<std::string>& known);

// Safe for a terminal: control characters are written as escapes.
std::string printable(std::string_view text);

// With $HOME for the ~ of a name that starts with ~/.
std::string with_home(const std::string& name);

// "1 trial", "2 trials".
std::string plural(std::size_t count, std::string_view noun);

// The present moment in UTC, as 2026-01-31T09:30:00.123Z.
std::string utc_now();

}  // namespace ksweep
