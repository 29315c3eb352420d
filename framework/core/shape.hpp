// The shape of a block or a grid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ksweep {

// All zero means that the shape is not set.
struct Shape {
  std::uint32_t x = 0, y = 0, z = 0;

  bool is_set() const { return x != 0; }
  double volume() const { return static_cast<double>(x) * y * z; }
  bool operator==(const Shape&) const = default;
};

// "256", "16x16" or "8x8x4". Whether a GPU can launch it is another question.
std::optional<Shape> parse_shape(std::string_view text);
// The shortest text that parse_shape reads back; empty if the shape is not set.
std::string to_text(const Shape& shape);

}  // namespace ksweep
