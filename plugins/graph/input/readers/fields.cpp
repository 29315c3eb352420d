#include "readers/fields.hpp"

#include <algorithm>
#include <cmath>

#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t none = std::string_view::npos;

// `text` starts with the opening quote.
size_t closing_quote(std::string_view text) {
  size_t quote = text.find('"', 1);
  while (quote != none && text.substr(quote + 1).starts_with('"'))
    quote = text.find('"', quote + 2);
  return quote;
}

// `text` starts with a bracket. 0 if that is not closed.
size_t closing_bracket(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '(' || text[i] == '{' ? 1 : text[i] == ')' || text[i] == '}' ? -1 : 0;
    if (depth == 0) return i;
  }
  return 0;
}

size_t field_end(std::string_view text, size_t start, char separator) {
  if (separator == ' ' && text.starts_with('{')) return text.size();
  const bool has_bracket = text.starts_with('(') || text.starts_with('{');
  size_t end = has_bracket ? closing_bracket(text) : start;
  while (end < text.size() && text[end] != separator && (separator != ' ' || text[end] != '\t')) {
    ++end;
  }
  return end;
}

}  // namespace

std::string Field::unescaped() const {
  if (!quoted) return std::string(text);
  std::string result;
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) result += text[i];
  return result;
}

bool split_row(std::string_view line, char separator, Row& row, bool opens_tuple) {
  row.clear();
  const size_t close = opens_tuple && line.starts_with('(') ? closing_bracket(line) : 0;
  const bool is_tuple = close > 0 && line.find_first_not_of(", \t", close + 1) == none;
  if (is_tuple) line = line.substr(1, close - 1);
  while (true) {
    while (!line.empty() && is_blank(line[0]) && (separator != '\t' || line[0] == ' ')) {
      line.remove_prefix(1);
    }
    if (separator == ' ' && (line.empty() || (row.size() >= 2 && line[0] == '#'))) return true;
    const size_t quote = line.starts_with('"') ? closing_quote(line) : 0;
    if (quote == none) return false;
    const size_t end = field_end(line, quote, separator);
    const std::string_view text = trimmed(line.substr(0, end));
    const bool quoted = (quote > 0 && text.size() == quote + 1) ||
                        (is_tuple && text.size() > 1 && text[0] == '\'' && text.back() == '\'');
    row.push_back({quoted ? trimmed(text.substr(1, text.size() - 2)) : text, quoted});
    if (end == line.size()) return true;
    line.remove_prefix(end + 1);
  }
}

size_t filled_width(const Row& row) {
  size_t width = row.size();
  while (width > 0 && row[width - 1].text.empty()) --width;
  return width;
}

bool is_formula_error(std::string_view text) {
  constexpr std::string_view errors[] = {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!"};
  return text.starts_with('#') && std::ranges::any_of(errors, [&](std::string_view error) {
           return text.starts_with(error);
         });
}

std::optional<uint64_t> to_id(std::string_view text) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != '+')) return std::nullopt;
  if (const auto id = to_integer(text)) return id;
  const auto real = to_real(text);
  if (!real || *real < 0 || *real >= 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  return static_cast<uint64_t>(*real);
}

}  // namespace ksweep::graph
