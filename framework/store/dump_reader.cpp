// A dump is only data: the SQL that loads it is made from ksweep's own schema, and its cells are
// bound as values.
#include <fmt/core.h>

#include <fstream>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "store/dump.hpp"
#include "store/dump_layout.hpp"
#include "store/schema.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(path, std::ios::binary) {}

  Connection read() {
    Connection database = dump::empty_database(path_, read_format());
    const Transaction transaction(database);
    next_line();
    for (const std::string& table : dump::tables_of(database)) read_table(database, table);
    read_end();
    if (database.prepare("PRAGMA foreign_key_check").step()) refuse("a row belongs to no other");
    transaction.commit();
    migrate(database);
    return database;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw UsageError(
        fmt::format("{}, line {}: {}. The dump is damaged or was edited; copy or export it again",
                    path_, line_number_, fault));
  }

  void next_line() {
    if (line_number_++ > 0) checksum_.add(line_);
    if (!std::getline(file_, line_)) refuse("it is cut short");
    if (line_.ends_with('\r')) line_.pop_back();
    if (file_.eof() && !line_.starts_with(dump::last_line)) refuse("it is cut short");
  }

  std::size_t read_format() {
    next_line();
    std::string storage;
    line_ = std::string(decode_text(line_, storage).text);
    const bool is_titled = line_.starts_with(dump::first_line);
    const auto format = to_integer(is_titled ? line_.substr(dump::first_line.size()) : "");
    if (!format || *format < 1) refuse("it names no format");
    if (*format <= std::ssize(migrations())) return *format;
    throw UsageError(fmt::format(
        "{} was written by a newer ksweep (format {}; this one knows up to {}). Upgrade ksweep",
        path_, *format, migrations().size()));
  }

  void read_table(const Connection& database, const std::string& table) {
    if (line_ != dump::heading(database, table)) {
      refuse(fmt::format("the table {} and its columns should come here", table));
    }
    const std::size_t width = dump::columns_of(database, table).size();
    Statement insert = database.prepare(
        fmt::format("INSERT INTO {} VALUES ({})", table, join(TextList(width, "?"), ",")));
    Row row;
    for (next_line(); !line_.starts_with(dump::table_line) && !line_.starts_with(dump::last_line);
         next_line()) {
      read_row(row, width);
      try {
        insert.run(row);
      } catch (const UsageError& error) {
        refuse(std::string(error.what()).substr(path_.size() + 2));
      }
    }
  }

  // `row` holds the one above, if there is one.
  void read_row(Row& row, std::size_t width) const {
    const TextList cells = split(line_, '\t');
    if (cells.size() != width) {
      refuse(fmt::format("it has {} instead of {}", plural(cells.size(), "cell"), width));
    }
    const bool is_first = row.empty();
    row.resize(width);
    for (std::size_t i = 0; i < width; ++i) {
      if (cells[i] == dump::as_above && !is_first) continue;
      std::optional<Cell> cell = dump::decode(cells[i]);
      if (!cell) refuse(fmt::format("cell {} is neither a number nor text", i + 1));
      row[i] = std::move(*cell);
    }
  }

  void read_end() {
    if (line_ != std::string(dump::last_line) + checksum_.digest()) {
      refuse("the checksum does not fit the lines before it");
    }
    if (char more = 0; file_ >> more) refuse("something follows its end");
  }

  std::string path_;
  std::ifstream file_;
  std::string line_;
  std::size_t line_number_ = 0;
  dump::Checksum checksum_;  // of the lines before line_
};

}  // namespace

bool is_dump(const std::string& path) {
  std::string start(byte_order_mark.size() + dump::first_line.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  std::string storage;
  return decode_text(start, storage).text.starts_with(dump::first_line);
}

Connection read_dump(const std::string& path) { return Reader(path).read(); }

}  // namespace ksweep
