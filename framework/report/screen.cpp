#include "report/screen.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>

#include "core/numbers.hpp"

namespace ksweep {
namespace {

constexpr std::int64_t usual_screen_width = 80;
constexpr std::int64_t least_screen_width = 40;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// Where the character after the first `count` starts.
std::size_t offset_after(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_character(text[i]) && count-- == 0) return i;
  }
  return text.size();
}

// Each option with its values, after whatever precedes the first.
TextList split_before_options(std::string_view command) {
  TextList parts(1);
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (quote == 0 && command.substr(i).starts_with(" -")) {
      parts.emplace_back();
      continue;
    }
    parts.back() += letter;
    if (letter == '\\' && quote != '\'' && i + 1 < command.size()) {
      parts.back() += command[++i];
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    }
  }
  return parts;
}

}  // namespace

std::size_t screen_width(std::FILE* out) {
  const char* stated = std::getenv("COLUMNS");
  std::int64_t width = stated != nullptr ? to_integer(std::string(stated)).value_or(0) : 0;
  if (width <= 0) {
    winsize size{};
    if (ioctl(fileno(out), TIOCGWINSZ, &size) != 0) return SIZE_MAX;
    width = size.ws_col > 0 ? size.ws_col : usual_screen_width;
  }
  return std::max(width, least_screen_width);
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

TextList wrap(std::string_view text, std::size_t width, LongWords long_words) {
  TextList lines;
  for (std::size_t end = 0; (end = offset_after(text, width)) < text.size();) {
    std::size_t blank = text.rfind(' ', end);
    if (blank == text.npos && long_words == LongWords::kept) blank = text.find(' ');
    if (blank == text.npos && long_words == LongWords::kept) break;
    lines.emplace_back(text.substr(0, blank == text.npos ? end : blank));
    text.remove_prefix(blank == text.npos ? end : blank + 1);
  }
  if (!text.empty() || lines.empty()) lines.emplace_back(text);
  return lines;
}

void print_wrapped(std::FILE* out, std::string_view text, std::size_t indent) {
  const std::string safe = printable(text);
  const std::size_t room = screen_width(out) - indent;
  const TextList lines = wrap(safe, width_of(safe) <= room ? room : room - 2, LongWords::kept);
  fmt::print(out, "{}{}\n", std::string(indent, ' '),
             join(lines, "\n" + std::string(indent + 2, ' ')));
}

void print_labelled(std::FILE* out, std::string_view label, std::string_view text,
                    std::size_t width) {
  const std::size_t indent = width_of(label);
  const TextList lines = wrap(printable(text), width - indent, LongWords::kept);
  fmt::print(out, "{}{}\n", label, join(lines, "\n" + std::string(indent, ' ')));
}

TextList wrap_command(std::string_view command, std::size_t width) {
  constexpr std::string_view continuation = " \\";
  const TextList parts = split_before_options(command);
  TextList lines{parts.front()};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::size_t after = i + 1 < parts.size() ? continuation.size() : 0;
    if (width_of(lines.back()) + 1 + width_of(parts[i]) + after > width) {
      lines.back() += continuation;
      lines.emplace_back(" ");
    }
    lines.back() += " " + parts[i];
  }
  return lines;
}

std::string abridged(const std::string& text, std::size_t bytes) {
  while (bytes < text.size() && !starts_character(text[bytes])) ++bytes;
  return bytes < text.size() ? text.substr(0, bytes) + "..." : text;
}

}  // namespace ksweep
