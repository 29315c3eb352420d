#include "report/number_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ksweep {

std::string count_text(double value, int digits) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < prefixes.size(); ++step) value /= 1000;
  return fmt::format("{:.{}g}{}", value, digits, prefixes.at(step));
}

std::string number_text(double value) {
  if (value >= 1e5) return count_text(value, 3);
  if (value < 0.001) return fmt::format("{:.2g}", value);
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value * 1.0005)));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

}  // namespace ksweep
