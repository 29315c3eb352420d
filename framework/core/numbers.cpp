#include "core/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace ksweep {
namespace {

template <class T>
std::optional<T> parse(std::string_view written) {
  std::string text(trim(written));
  std::erase(text, '_');
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<std::int64_t> whole(std::optional<double> real) {
  if (!real || *real != std::floor(*real) || std::abs(*real) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<std::int64_t> parse_power(std::string_view text) {
  const std::vector<std::string> parts = split(text, '^');
  if (parts.size() != 2) return std::nullopt;
  const auto base = parse<std::int64_t>(parts[0]);
  const auto exponent = parse<unsigned>(parts[1]);
  if (!base || *base < 0 || !exponent || *exponent > 63) return std::nullopt;
  std::int64_t power = 1;
  for (unsigned i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(power, *base, &power)) return std::nullopt;
  }
  return power;
}

bool is_numeral(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos &&
         (text[0] != '0' || text.size() == 1);
}

bool is_grouped_in_thousands(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] == '_') != ((text.size() - i) % 4 == 0)) return false;
  }
  return text.size() > 4 && is_numeral(text.substr(0, text.find('_')));
}

// A hash such as 1234e56 must not pass.
bool is_scientific(std::string_view text, double real) {
  const std::size_t mark = text.find_first_of("eE");
  const std::string_view before_point = text.substr(0, std::min(mark, text.find('.')));
  return mark != std::string_view::npos && is_numeral(before_point) && before_point.size() <= 3 &&
         (text.find_first_of(".+-") != std::string_view::npos || (real != 0 && whole(real)));
}

std::optional<double> seconds_in(std::string_view unit) {
  if (unit == "us") return 1e-6;
  if (unit == "ms") return 1e-3;
  if (unit == "s") return 1;
  if (unit == "m" || unit == "min") return 60;
  if (unit == "h") return 3600;
  if (unit == "d") return 86400;
  return std::nullopt;
}

std::string with_digits(double number, int digits) {
  const int before_point = number >= 99.95 ? 3 : number >= 9.995 ? 2 : 1;
  return fmt::format("{:.{}f}", number, std::max(digits - before_point, 0));
}

}  // namespace

std::optional<std::int64_t> to_integer(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (const auto plain = parse<std::int64_t>(*text)) return plain;
    if (const auto power = parse_power(*text)) return power;
  }
  return whole(to_real(value));
}

std::optional<double> to_real(const Value& value) {
  std::optional<double> real = as_number(value);
  if (const auto* text = std::get_if<std::string>(&value)) {
    const auto power = parse_power(*text);
    real = power ? static_cast<double>(*power) : parse<double>(*text);
  }
  return real && std::isfinite(*real) ? real : std::nullopt;
}

Value as_typed(Value value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return value;
  if (*text == "true" || *text == "false") return *text == "true";
  const std::string_view bare = std::string_view(*text).substr(text->starts_with('-') ? 1 : 0);
  const std::size_t caret = bare.find('^');
  const bool is_power = caret != std::string_view::npos && is_numeral(bare.substr(0, caret)) &&
                        is_numeral(bare.substr(caret + 1));
  const auto integer = is_power ? parse_power(*text) : parse<std::int64_t>(*text);
  if (integer && (is_power || is_grouped_in_thousands(bare) || to_text(*integer) == *text)) {
    return *integer;
  }
  const auto real = parse<double>(*text);
  if (!real || !std::isfinite(*real) || text->find('_') != std::string::npos) return value;
  const bool is_fraction = bare.find('.') != std::string_view::npos && to_text(*real) == *text;
  return is_fraction || is_scientific(bare, *real) ? Value(*real) : value;
}

Value whole_as_integer(Value value) {
  const auto integer = std::holds_alternative<double>(value) ? to_integer(value) : std::nullopt;
  return integer ? Value(*integer) : std::move(value);
}

std::optional<double> parse_duration(std::string_view text) {
  constexpr std::string_view numeric = "0123456789.";
  text = trim(text);
  if (text.empty()) return std::nullopt;
  double seconds = 0;
  while (!text.empty()) {
    const std::size_t unit_start = std::min(text.find_first_not_of(numeric), text.size());
    const std::size_t unit_end = std::min(text.find_first_of(numeric, unit_start), text.size());
    const auto amount = parse<double>(text.substr(0, unit_start));
    const auto unit = seconds_in(trim(text.substr(unit_start, unit_end - unit_start)));
    if (!amount || !unit) return std::nullopt;
    seconds += *amount * *unit;
    text.remove_prefix(unit_end);
  }
  return seconds;
}

std::string format_time(double ms) {
  if (ms >= 999.95) return with_digits(ms / 1000, 4) + " s";
  if (ms >= 0.99995) return with_digits(ms, 4) + " ms";
  return with_digits(ms * 1000, 4) + " us";
}

std::string format_rate(double amount, std::string_view unit) {
  constexpr std::array prefixes{"", "k ", "M ", "G ", "T ", "P "};
  std::size_t step = 0;
  for (; amount >= 999.5 && step + 1 < prefixes.size(); ++step) amount /= 1000;
  return fmt::format("{} {}{}", with_digits(amount, 3), prefixes.at(step), unit);
}

std::string format_energy(double joules) {
  return joules < 0.9995e-3 ? with_digits(joules * 1e6, 3) + " uJ"
         : joules < 0.9995  ? with_digits(joules * 1e3, 3) + " mJ"
                            : with_digits(joules, 3) + " J";
}

std::string format_duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.0f}ms", seconds * 1000);
  if (seconds < 59.5) return fmt::format("{:.2g}s", seconds);
  const auto total = std::llround(std::min(seconds, 1e12));
  if (total < 3600) return fmt::format("{}m{:02}s", total / 60, total % 60);
  return fmt::format("{}h{:02}m", total / 3600, total / 60 % 60);
}

}  // namespace ksweep
