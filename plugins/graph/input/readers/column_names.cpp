#include "readers/column_names.hpp"

#include <algorithm>
#include <initializer_list>

#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

// Only the letters and digits, in lower case, up to a unit in brackets.
std::string plain(const Field& name) {
  std::string result = lower_case(name.text.substr(0, name.text.find_first_of("([")));
  std::erase_if(result, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return result;
}

// "fromnodeid" and "nodefrom" become "from".
std::string role(const Field& name) {
  std::string result = plain(name);
  for (const std::string_view filler : {"id", "name", "label", "node", "vertex"}) {
    if (result.ends_with(filler)) result.resize(result.size() - filler.size());
    if (result.starts_with(filler)) result.erase(0, filler.size());
  }
  return result;
}

std::optional<size_t> find_role(const Row& header, std::string_view wanted) {
  const auto column = std::ranges::find(header, wanted, role);
  if (column == header.end()) return std::nullopt;
  return column - header.begin();
}

}  // namespace

std::optional<ColumnPair> named_ends(const Row& header) {
  const auto tail = find_role(header, "tail");
  const auto head = find_role(header, "head");
  if (tail && head) {
    // An arc goes from its tail to its head, but a knowledge graph's triple the other way.
    const bool is_triple = std::ranges::any_of(header, [](const Field& name) {
      return role(name) == "rel" || role(name).starts_with("relation") || role(name) == "predicate";
    });
    return is_triple ? ColumnPair{*head, *tail} : ColumnPair{*tail, *head};
  }
  for (const char* source_name : {"source", "src", "from", "start", "origin", "sender"}) {
    const auto source = find_role(header, source_name);
    if (!source) continue;
    for (const char* target_name : {"target", "dst", "dest", "destination", "tgt", "trg", "to",
                                    "end", "receiver", "recipient"}) {
      if (const auto target = find_role(header, target_name)) return ColumnPair{*source, *target};
    }
  }
  return std::nullopt;
}

std::optional<ColumnPair> paired_ends(const Row& header) {
  for (size_t first = 0; first < std::min<size_t>(header.size(), 8); ++first) {
    std::string name = plain(header[first]);
    if (name.size() < 3 || (name.back() != '1' && name.back() != 'a')) continue;
    ++name.back();
    const auto second = std::ranges::find(header, name, plain);
    if (second != header.end()) return ColumnPair{first, second - header.begin()};
  }
  return std::nullopt;
}

std::optional<size_t> named_weight(const Row& header) {
  for (const std::string_view name : weight_names) {
    if (const auto column = find_role(header, name)) return column;
  }
  return std::nullopt;
}

std::optional<std::string_view> attribute_value(std::string_view attributes,
                                                std::string_view name) {
  for (const char quote : {'\'', '"'}) {
    const std::string key = fmt::format("{0}{1}{0}:", quote, name);
    const size_t start = attributes.find(key);
    if (start == std::string_view::npos) continue;
    attributes.remove_prefix(start + key.size());
    return trimmed(attributes.substr(0, attributes.find_first_of(",}")));
  }
  return std::nullopt;
}

bool has_own_meaning(const Field& name) {
  const std::initializer_list<std::string_view> names = {
      "source", "target",   "id",   "index", "idx",  "row",       "no",       "nr",   "edge",
      "edgeid", "unnamed0", "date", "year",  "time", "timestamp", "datetime", "type", "weight"};
  return name.text.empty() || name.text == "#" ||
         std::ranges::find(names, plain(name)) != names.end();
}

}  // namespace ksweep::graph
