#include "report/html/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"

namespace ksweep::html {
namespace {

constexpr double most_ticks = 7;
constexpr std::size_t most_own_ticks = 32;

// `typical` decides the unit of time.
std::string tick_label(double value, Unit unit, double typical) {
  if (unit == Unit::count) return count_text(value, 5);
  if (unit == Unit::ratio) return fmt::format("{:g}×", value);
  if (unit == Unit::percent) return fmt::format("{:g}%", value);
  if (value == 0) return "0";
  if (typical >= 999.9) return fmt::format("{:g} s", value / 1000);
  return typical >= 0.9999 ? fmt::format("{:g} ms", value) : fmt::format("{:g} µs", value * 1000);
}

// Sizes are often powers of two, which read badly in thousands.
bool is_power_of_two(double value) {
  int exponent = 0;
  return value >= 1 && std::frexp(value, &exponent) == 0.5;
}

std::string power_label(double value) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string label = "2";
  for (const char digit : std::to_string(std::ilogb(value))) label += raised.at(digit - '0');
  return label;
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

// Keeps the arithmetic of ticks finite, whatever a program reported as its time.
Range tamed(Range range, double least) {
  if (range.low > range.high) return {1, 1};
  return {std::clamp(range.low, least, 1e100), std::clamp(range.high, least, 1e100)};
}

}  // namespace

std::string ratio_text(double ratio) { return number_text(ratio) + "×"; }

std::string time_text(double ms) {
  std::string text = format_time(ms);
  return text.ends_with("us") ? text.replace(text.size() - 2, 1, "µ") : text;
}

double Scale::fraction(double value) const {
  value = std::clamp(value, low, high);
  return is_log ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Scale linear_scale(Range range, Unit unit) {
  range = tamed(range, -1e100);
  const double least_span = std::max(1e-6, 1e-3 * std::abs(range.high));
  range.high = std::max(range.high, range.low + least_span);
  const double step = round_step((range.high - range.low) / (most_ticks - 1));
  const auto first = std::llround(std::floor(range.low / step));
  const auto last = std::llround(std::ceil(range.high / step));
  Scale scale{.low = first * step, .high = last * step};
  for (auto index = first; index <= last; ++index) {
    scale.ticks.push_back({index * step, tick_label(index * step, unit, range.high)});
  }
  return scale;
}

Scale log_scale(Range range, Unit unit) {
  range = tamed(range, 1e-100);
  const double decades = std::log10(range.high / range.low);
  const std::vector<double> multiples = decades < 0.7   ? std::vector{1., 1.5, 2., 3., 5., 7.}
                                        : decades < 2.2 ? std::vector{1., 2., 5.}
                                                        : std::vector{1.};
  const int stride = static_cast<int>(decades / most_ticks) + 1;
  Scale scale{.is_log = true};
  for (int power = static_cast<int>(std::floor(std::log10(range.low) / stride)) * stride;;
       power += stride) {
    for (const double multiple : multiples) {
      const double value = multiple * std::pow(10, power);
      if (value <= range.low) scale.ticks.clear();
      scale.ticks.push_back({value, tick_label(value, unit, value)});
      if (value < range.high || scale.ticks.size() < 2) continue;
      scale.low = scale.ticks.front().value;
      scale.high = value;
      return scale;
    }
  }
}

Scale scale_through(const std::vector<double>& values) {
  Scale scale{.low = values.front(), .high = values.back()};
  scale.is_log = scale.low > 0 && scale.high >= 4 * scale.low;
  if (values.size() > most_own_ticks) {
    return (scale.is_log ? log_scale : linear_scale)({scale.low, scale.high}, Unit::count);
  }
  const bool are_large = scale.high >= 1e5;
  const bool are_powers = are_large && std::ranges::all_of(values, is_power_of_two);
  for (const double value : values) {
    scale.ticks.push_back({value, are_powers  ? power_label(value)
                                  : are_large ? count_text(value, 3)
                                              : fmt::format("{:g}", value)});
  }
  return scale;
}

}  // namespace ksweep::html
