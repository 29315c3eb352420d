#include "ksweep/graph/names.hpp"

#include <algorithm>

#include "readers/fields.hpp"

namespace ksweep::graph {
namespace {

template <class Sorted, class Value>
std::optional<Vertex> place_in(const Sorted& sorted, const Value& value) {
  const auto place = std::lower_bound(sorted.begin(), sorted.end(), value);
  if (place == sorted.end() || *place != value) return std::nullopt;
  return static_cast<Vertex>(place - sorted.begin());
}

std::optional<uint64_t> two_sided_number(std::string_view name) {
  for (const uint64_t side : {0, 1}) {
    if (!name.starts_with(side_prefixes[side])) continue;
    const auto number = to_id(name.substr(side_prefixes[side].size()));
    if (number && *number <= UINT32_MAX) return 2 * *number + side;
  }
  return std::nullopt;
}

}  // namespace

std::string VertexNames::name(Vertex v) const {
  if (!words.empty()) return words[v];
  const uint64_t number = numbers.empty() ? first + v : numbers[v];
  if (two_sided) return std::string(side_prefixes[number % 2]) + std::to_string(number / 2);
  return std::to_string(number);
}

std::optional<Vertex> VertexNames::find(std::string_view name) const {
  if (!words.empty()) return place_in(words, name);
  const auto number = two_sided ? two_sided_number(name) : to_id(name);
  if (!number) return std::nullopt;
  if (!numbers.empty()) return place_in(numbers, *number);
  if (*number < first || *number - first >= count) return std::nullopt;
  return static_cast<Vertex>(*number - first);
}

}  // namespace ksweep::graph
