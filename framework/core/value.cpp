#include "core/value.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace ksweep {

std::optional<double> as_number(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

std::string to_text(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, TextList>) {
          return "[" + join(held, ", ") + "]";
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

std::string to_text(const Values& values) {
  TextList pairs;
  for (const auto& [name, value] : values) pairs.push_back(name + "=" + to_text(value));
  return join(pairs, " ");
}

}  // namespace ksweep
