#include "core/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {

std::optional<Shape> parse_shape(std::string_view text) {
  std::string plain(text);
  std::ranges::replace(plain, 'X', 'x');
  const std::vector<std::string> parts = split(plain, 'x');
  std::array<std::uint32_t, 3> extents{1, 1, 1};
  if (parts.size() > extents.size()) return std::nullopt;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto extent = to_integer(parts[i]);
    if (!extent || *extent < 1 || *extent > UINT32_MAX) return std::nullopt;
    extents.at(i) = static_cast<std::uint32_t>(*extent);
  }
  return Shape{extents[0], extents[1], extents[2]};
}

std::string to_text(const Shape& shape) {
  if (!shape.is_set()) return "";
  if (shape.z > 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  return shape.y > 1 ? fmt::format("{}x{}", shape.x, shape.y) : std::to_string(shape.x);
}

}  // namespace ksweep
