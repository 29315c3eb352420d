#include "store/dump_layout.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <charconv>

#include "store/schema.hpp"
#include "support/text.hpp"

namespace ksweep::dump {
namespace {

constexpr std::string_view null = "-";

// Only tabs part the cells, so a quote within the text needs no escape.
std::string in_quotes(std::string_view text) {
  std::string out = "'";
  for (const unsigned char byte : text) {
    if (byte == '\\' || byte == '\n') {
      out += byte == '\n' ? "\\n" : "\\\\";
    } else if (byte < ' ' || byte == 0x7F) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += static_cast<char>(byte);
    }
  }
  return out + "'";
}

template <class Number>
std::optional<Number> parse_all(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  const bool is_all = error == std::errc() && end == text.data() + text.size();
  return is_all ? std::optional(number) : std::nullopt;
}

std::optional<Cell> unescaped(std::string_view text) {
  std::string out;
  for (std::size_t escape = 0; (escape = text.find('\\')) != std::string_view::npos;) {
    out += text.substr(0, escape);
    text.remove_prefix(escape + 1);
    if (text.starts_with('n') || text.starts_with('\\')) {
      out += text[0] == 'n' ? '\n' : '\\';
      text.remove_prefix(1);
      continue;
    }
    if (text.size() < 3 || text[0] != 'x') return std::nullopt;
    const auto byte = parse_all<unsigned char>(text.substr(1, 2), 16);
    if (!byte) return std::nullopt;
    out += static_cast<char>(*byte);
    text.remove_prefix(3);
  }
  return out.append(text);
}

}  // namespace

std::string encode(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return in_quotes(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr) return std::string(null);
  // The fewest digits that read back as the same number, and never as an integer.
  const std::string digits = fmt::format("{}", *real);
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::optional<Cell> decode(std::string_view text) {
  if (text == null) return Cell();
  if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\'')) {
    return unescaped(text.substr(1, text.size() - 2));
  }
  if (const auto integer = parse_all<std::int64_t>(text)) return *integer;
  if (const auto real = parse_all<double>(text)) return *real;
  return std::nullopt;
}

void Checksum::add(std::string_view line) {
  hasher_.add(line.data(), line.size());
  hasher_.add("\n", 1);
}

Connection empty_database(const std::string& path, std::size_t format) {
  Connection database("", SQLITE_OPEN_READWRITE, path, Connection::Purpose::reading);
  migrate(database, migrations().first(format));
  return database;
}

TextList tables_of(const Connection& database) {
  return database.texts("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid");
}

TextList columns_of(const Connection& database, const std::string& table) {
  return database.texts("SELECT name FROM pragma_table_info(?)", {table});
}

std::string heading(const Connection& database, const std::string& table) {
  return fmt::format("{}{}: {}", table_line, table, join(columns_of(database, table), " "));
}

}  // namespace ksweep::dump
