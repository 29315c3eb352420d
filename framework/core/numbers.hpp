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
