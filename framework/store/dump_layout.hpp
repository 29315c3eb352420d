// What the writer and the reader of a dump agree on.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"
#include "store/sqlite.hpp"
#include "support/hash.hpp"

namespace ksweep::dump {

// Followed by the database's format, by a table's name and columns, and by the checksum.
constexpr std::string_view first_line = "ksweep dump, format ";
constexpr std::string_view table_line = "table ";
constexpr std::string_view last_line = "end ";

constexpr std::string_view as_above = "^";

// The text holds no tab, line end or other control character.
std::string encode(const Cell& cell);
std::optional<Cell> decode(std::string_view text);

// Of the lines before the last, without their ends, so that CRLF changes nothing.
class Checksum {
 public:
  void add(std::string_view line);
  std::string digest() const { return hasher_.digest(); }

 private:
  Hasher hasher_;
};

// A temporary database with no rows. Messages call it `path`.
Connection empty_database(const std::string& path, std::size_t format);
// In the order of their creation.
TextList tables_of(const Connection& database);
TextList columns_of(const Connection& database, const std::string& table);
// The line that comes before a table's rows.
std::string heading(const Connection& database, const std::string& table);

}  // namespace ksweep::dump
