#include "readers/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

namespace ksweep::graph {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return number;
}

std::optional<double> with_decimal_comma(std::string_view text, bool comma_is_decimal) {
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  if (!comma_is_decimal && may_mark_thousands(text, ',')) {
    refuse(text, "the comma in the weight {} may mark decimals or thousands; use a decimal point",
           shown(text));
  }
  std::string copy(text);
  copy[comma] = '.';
  return to_real(copy);
}

}  // namespace

size_t line_number(std::string_view text, const char* where) {
  Lines lines(text);
  size_t number = 1;
  for (std::string_view line; lines.next(line) && line.data() + line.size() < where;) ++number;
  return number;
}

std::string shown(std::string_view text) {
  constexpr size_t longest = 48;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      result += c;
    } else {
      result += c == '\t' ? "\\t" : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::vector<std::string_view> split_into_chunks(std::string_view text) {
  const size_t size = std::clamp<size_t>(text.size() / 64, 1 << 10, 1 << 20);
  std::vector<std::string_view> chunks;
  while (!text.empty()) {
    Lines tail(text.substr(std::min(size, text.size())));
    std::string_view split_line;
    tail.next(split_line);
    chunks.push_back(text.substr(0, text.size() - tail.rest().size()));
    text = tail.rest();
  }
  return chunks;
}

std::optional<uint64_t> to_integer(std::string_view text) { return parse_whole<uint64_t>(text); }

std::optional<double> to_real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_whole<double>(text);
}

bool may_mark_thousands(std::string_view number, char mark) {
  const size_t place = number.find(mark);
  return place >= 1 && place <= 3 && number.size() - place == 4 && number[0] != '0' &&
         std::ranges::all_of(number.substr(place + 1), is_digit);
}

Weight to_weight(std::string_view text, bool comma_is_decimal) {
  if (const auto whole = to_integer(text)) return static_cast<Weight>(*whole);
  auto weight = to_real(text);
  if (!weight) weight = with_decimal_comma(text, comma_is_decimal);
  if (text.empty()) refuse(text, "the weight is missing; fill it in or remove the edge");
  if (!weight || !std::isfinite(*weight)) {
    refuse(text, "the weight {} is not a finite number that a double holds; correct or scale it",
           shown(text));
  }
  if (*weight < 0) refuse(text, "the weight {} is negative; weights start at 0", shown(text));
  return std::abs(*weight);  // no -0
}

void Words::refuse_integer(const char* what) {
  const std::string_view text = required(what);
  if (std::ranges::all_of(text, is_digit))
    refuse(text, "{} is too large for {}", shown(text), what);
  refuse(text, "expected {}, a whole number with no sign, but found {}", what, shown(text));
}

void Words::refuse_vertex(uint64_t id, Vertex count) const {
  if (id == 0) refuse(line_, "vertex 0, but this format counts from 1; add 1 to every id");
  refuse(line_, "vertex {} is past the {} vertices that the header declares", id, count);
}

Vertex checked_vertex_count(std::string_view header, uint64_t vertices, uint64_t edges,
                            size_t bytes_left) {
  if (vertices == 0) refuse(header, "the header declares no vertices");
  if (vertices > max_vertex_count) {
    refuse(header, "the header declares {} vertices; the limit is {}", vertices, max_vertex_count);
  }
  // Isolated vertices cost memory and take no room in the file, so only this bounds them.
  if (vertices > (1 << 24) + 64 * std::min<uint64_t>(edges, bytes_left)) {
    refuse(header,
           "the header declares {} vertices, far more than a file of {} edges can use; correct it, "
           "or list the edges without a header",
           vertices, edges);
  }
  return static_cast<Vertex>(vertices);
}

void check_declared(std::string_view header, uint64_t declared, uint64_t found,
                    const char* things) {
  if (found == declared) return;
  refuse(header, "the header declares {} {} but the file holds {}; {}", declared, things, found,
         found < declared ? "it is cut off: fetch it again, or correct the header"
                          : "correct the header or remove the surplus");
}

}  // namespace ksweep::graph
