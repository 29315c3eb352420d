#include "report/html/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr std::string_view ellipsis = "…";
constexpr std::size_t longest_slug = 100;

struct Character {
  char32_t code;
  std::string_view bytes;
};

Character first_character(std::string_view text) {
  constexpr Character broken{0xFFFD, "\xEF\xBF\xBD"};
  constexpr std::array<char32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, text.substr(0, 1)};
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || length > text.size()) return broken;
  char32_t code = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return broken;
    code = code << 6 | (byte & 0x3F);
  }
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < least_code.at(length) || code > 0x10FFFF || is_surrogate) return broken;
  return {code, text.substr(0, length)};
}

std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  while (!text.empty()) {
    const std::string_view bytes = characters.emplace_back(first_character(text)).bytes;
    text.remove_prefix(text.starts_with(bytes) ? bytes.size() : 1);
  }
  return characters;
}

// Empty for a character that is shown as it is.
std::string spelling_of(const Character& character) {
  const char32_t code = character.code;
  if (code < 0x20 || (code >= 0x7F && code < 0xA0)) return printable(character.bytes);
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool is_barred_from_xml = code == 0xFFFE || code == 0xFFFF;
  return reorders || is_barred_from_xml ? fmt::format("\\u{:04x}", static_cast<unsigned>(code))
                                        : "";
}

// In units of the font's size, rounded up within each class of characters.
double width_of(const Character& character) {
  const std::string spelling = spelling_of(character);
  if (!spelling.empty()) return 0.56 * static_cast<double>(spelling.size());
  if (character.code >= 0x1F000) return 1.3;
  if (character.code >= 0x100) return character.code < 0x590 ? 0.8 : 1.05;
  const auto is_in = [&](std::string_view set) { return set.find(character.bytes) != set.npos; };
  if (is_in(" !',./:;I[\\]fijlt|·")) return 0.28;
  if (is_in("\"()*-`r{}")) return 0.36;
  if (is_in("cksvxyz")) return 0.5;
  if (is_in("%@MWm")) return 0.95;
  if (is_in("+<=>~×µ")) return 0.59;
  const bool is_wide = character.code >= 0x80 || std::isupper(character.bytes[0]) || is_in("&w");
  return is_wide ? 0.75 : 0.56;
}

double quick_width_of(const Character& character) {
  static const std::array<double, 0x80> ascii_widths = [] {
    std::array<double, 0x80> widths{};
    for (std::size_t code = 0; code < widths.size(); ++code) {
      const auto byte = static_cast<char>(code);
      widths.at(code) = width_of(first_character({&byte, 1}));
    }
    return widths;
  }();
  return character.code < ascii_widths.size() ? ascii_widths[character.code] : width_of(character);
}

// No chart has room for more than this of a text, so the rest need not be measured.
std::string ends_of(std::string_view text) {
  constexpr std::size_t kept_bytes = 600;
  if (text.size() <= 2 * kept_bytes) return std::string(text);
  return std::string(text.substr(0, kept_bytes))
      .append(ellipsis)
      .append(text.substr(text.size() - kept_bytes));
}

// Keeps characters from both ends, two at the front for one at the back, while `room` lasts.
template <class Size>
std::string cut_middle(std::string_view text, double room, Size size_of) {
  const std::vector<Character> all = characters_of(text);
  double whole = 0;
  for (const Character& character : all) whole += size_of(character);
  if (whole <= room) return std::string(text);
  room -= size_of(first_character(ellipsis));
  std::string front;
  std::string back;
  for (std::size_t first = 0, end = all.size(), turn = 1; first < end; ++turn) {
    const bool is_from_back = turn % 3 == 0;
    const Character& next = is_from_back ? all[--end] : all[first++];
    room -= size_of(next);
    if (room < 0) break;
    if (is_from_back) back.insert(0, next.bytes);
    if (!is_from_back) front += next.bytes;
  }
  return front.append(ellipsis).append(back);
}

}  // namespace

std::string escape(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  const auto is_plain = [](char byte) {
    return byte >= '(' ? byte != '<' && byte != '>' && byte < 0x7F : byte == ' ';
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string safe;
  for (const Character& character : characters_of(text)) {
    const std::string spelling = spelling_of(character);
    const std::size_t entity = special.find(character.bytes);
    if (entity != special.npos) {
      safe += entities.at(entity);
    } else {
      safe += spelling.empty() ? character.bytes : spelling;
    }
  }
  return safe;
}

std::string shorten(std::string_view text, std::size_t characters) {
  if (text.size() <= characters) return std::string(text);
  return cut_middle(text, static_cast<double>(characters), [](const Character&) { return 1; });
}

std::string fit(std::string_view text, double font_size, double room) {
  // Half a pixel, so that text fits in the room that text_width asked for.
  return cut_middle(ends_of(text), (room + 0.5) / font_size, quick_width_of);
}

TextList break_lines(std::string_view text, double font_size, double room, std::size_t most_lines) {
  TextList lines;
  double used = 0;
  for (const std::string& word : split_words(ends_of(text), " ")) {
    const double width = text_width(" " + word, font_size);
    if (lines.empty() || (used + width > room && lines.size() < most_lines)) {
      lines.push_back(word);
      used = text_width(word, font_size);
    } else {
      lines.back() += " " + word;
      used += width;
    }
  }
  return lines;
}

double text_width(std::string_view text, double font_size) {
  double width = 0;
  const std::string ends = ends_of(text);
  for (const Character& character : characters_of(ends)) width += quick_width_of(character);
  return width * font_size;
}

std::string slug(std::string_view text) {
  std::string name;
  for (const unsigned char byte : text) {
    if (name.size() == longest_slug) break;
    if (byte < 0x80 && std::isalnum(byte) != 0) {
      name += static_cast<char>(std::tolower(byte));
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name;
}

std::string dotted(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, " · ");
}

}  // namespace ksweep::html
