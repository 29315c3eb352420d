#include "ksweep/graph/names.hpp"

#include <algorithm>
#include <charconv>

namespace ksweep::graph {

std::string VertexNames::name(Vertex v) const {
  if (!words.empty()) return words[v];
  return std::to_string(numbers.empty() ? first + v : numbers[v]);
}

std::optional<Vertex> VertexNames::find(std::string_view name) const {
  if (!words.empty()) {
    const auto word = std::find(words.begin(), words.end(), name);
    if (word == words.end()) return std::nullopt;
    return static_cast<Vertex>(word - words.begin());
  }
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(name.begin(), name.end(), number);
  if (error != std::errc() || stop != name.end()) return std::nullopt;
  if (numbers.empty()) {
    if (number < first || number - first >= count) return std::nullopt;
    return static_cast<Vertex>(number - first);
  }
  const auto place = std::lower_bound(numbers.begin(), numbers.end(), number);
  if (place == numbers.end() || *place != number) return std::nullopt;
  return static_cast<Vertex>(place - numbers.begin());
}

}  // namespace ksweep::graph
