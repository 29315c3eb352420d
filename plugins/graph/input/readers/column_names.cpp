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

bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool names_relation(const Field& name) {
  return is_among(role(name), {"rel", "predicate"}) || role(name).starts_with("relation");
}

constexpr std::string_view source_words[] = {"source", "src", "from", "origin", "sender"};
constexpr std::string_view target_words[] = {"target", "dst", "dest",     "destination", "tgt",
                                             "trg",    "to",  "receiver", "recipient"};

template <size_t sources, size_t targets>
std::optional<ColumnPair> find_roles(const Row& header,
                                     const std::string_view (&source_names)[sources],
                                     const std::string_view (&target_names)[targets]) {
  for (const std::string_view source_name : source_names) {
    const auto source = find_role(header, source_name);
    if (!source) continue;
    for (const std::string_view target_name : target_names) {
      if (const auto target = find_role(header, target_name)) return ColumnPair{*source, *target};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<size_t> find_column(const Row& header, std::string_view name) {
  auto column = std::ranges::find(header, name, &Field::unescaped);
  if (column == header.end()) {
    column = std::ranges::find(header, lower_case(name),
                               [](const Field& field) { return lower_case(field.text); });
  }
  return column != header.end() ? std::optional<size_t>(column - header.begin()) : std::nullopt;
}

bool are_default_names(std::span<const Field> header) {
  size_t next = 0;
  return header.size() >= 2 && std::ranges::all_of(header, [&](const Field& name) {
           return name.text == std::to_string(next++);
         });
}

std::span<const Field> named_columns(const Row& header) {
  const bool ends_with_series = header.size() > 2 && header.back().text == "0";
  return std::span(header).first(header.size() - (ends_with_series ? 1 : 0));
}

std::optional<ColumnPair> named_ends(const Row& header) {
  // An arc goes from its tail to its head, but a knowledge graph's triple the other way.
  const bool is_triple = std::ranges::any_of(header, names_relation);
  auto ends = find_roles(header, {is_triple ? "head" : "tail"}, {is_triple ? "tail" : "head"});
  if (!ends) ends = find_roles(header, source_words, target_words);
  if (!ends) ends = find_roles(header, {"subject"}, {"object"});
  if (!ends) ends = find_roles(header, {"u"}, {"v"});
  if (!ends) ends = find_roles(header, {"row", "rows"}, {"col", "cols", "column"});
  return ends ? ends : find_roles(header, {"i"}, {"j"});
}

std::optional<ColumnPair> paired_ends(const Row& header) {
  const auto stem = [](const Field& field) {
    const std::string name = plain(field);
    return name.ends_with("id") ? name.substr(0, name.size() - 2) : name;
  };
  for (size_t first = 0; first < std::min<size_t>(header.size(), 8); ++first) {
    std::string name = stem(header[first]);
    if (name.size() < 2 || (name.back() != '1' && name.back() != 'a')) continue;
    ++name.back();
    const auto second = std::ranges::find(header, name, stem);
    ++name.back();
    // R's V1, V2 and V3 say nothing of their columns.
    if (second != header.end() && std::ranges::find(header, name, stem) == header.end())
      return ColumnPair{first, second - header.begin()};
  }
  return find_roles(header, {"start"}, {"end"});
}

bool point_from_to(const Field& source, const Field& target) {
  const std::string one = plain(source);
  const std::string other = plain(target);
  const auto differ_in = [&](std::string_view from, std::string_view to) {
    const size_t place = one.find(from);
    return place != std::string::npos && std::string(one).replace(place, from.size(), to) == other;
  };
  return differ_in("start", "end") || std::ranges::any_of(source_words, [&](std::string_view from) {
           return std::ranges::any_of(target_words,
                                      [&](std::string_view to) { return differ_in(from, to); });
         });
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
    size_t start = attributes.find(key);
    // An attribute may be a dict with the same key.
    const auto is_nested = [&] {
      const std::string_view before = attributes.substr(0, start);
      return std::ranges::count(before, '{') > std::ranges::count(before, '}') + 1;
    };
    if (start != std::string_view::npos && is_nested()) start = attributes.rfind(key);
    if (start != std::string_view::npos && is_nested()) continue;
    if (start == std::string_view::npos) continue;
    attributes.remove_prefix(start + key.size());
    attributes = attributes.substr(0, attributes.find_first_of(",})"));
    // NumPy 2 prints its numbers as np.float64(0.5).
    return trimmed(attributes.substr(attributes.find('(') + 1));
  }
  return std::nullopt;
}

bool has_own_meaning(const Field& name) {
  return name.text.empty() || name.text == "#" || name.text.starts_with("Unnamed: ") ||
         names_relation(name) || named_weight({name}) ||
         is_among(plain(name), {"index", "idx", "row", "no", "nr", "date", "year", "time",
                                "timestamp", "datetime", "type", "key", "layer"});
}

bool names_row_id(const Field& name) {
  return is_among(plain(name), {"id", "edge", "edgeid", "link", "linkid"});
}

bool ends_in_id(const Field& name) { return plain(name).ends_with("id"); }

}  // namespace ksweep::graph
