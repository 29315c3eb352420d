// Numbers and durations as people write and read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"

namespace ksweep {

// Takes 1000, 1_000, 1e3, 1.5e3 and 2^10, as numbers or as text; nothing that is not whole.
std::optional<std::int64_t> to_integer(const Value& value);
// Finite numbers only.
std::optional<double> to_real(const Value& value);
// What TOML would read if the text stood there bare, as 8, 0.5, 1e6, 1_000 and true; also 2^20.
// Text that a number would not give back, as 007, 1.10 and 2024_01_15, stays text.
Value as_typed(Value value);
// 1000000 for the real 1e6; any other value as it is.
Value whole_as_integer(Value value);
// "500ms", "90s", "10m", "2h" or "1h30m", in seconds.
std::optional<double> parse_duration(std::string_view text);

// Four significant digits and a fitting unit: "12.80 us", "1.500 s".
std::string format_time(double ms);
// "3.73 T terms/s".
std::string format_rate(double amount, std::string_view unit);
// "127 mJ".
std::string format_energy(double joules);
// "45s", "3m05s", "2h10m".
std::string format_duration(double seconds);

}  // namespace ksweep
