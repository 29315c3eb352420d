// SQLite with ownership and exceptions. A writing connection throws StoreError, and a reading one
// UsageError.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace ksweep {

// Null, an integer, a real or text.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Cell>;

class Statement;

class Connection {
 public:
  enum class Purpose { reading, writing };

  // `location` is what SQLite opens, with `flags`; `path` is what messages call it.
  Connection(const std::string& location, int flags, std::string path, Purpose purpose);

  sqlite3* handle() const { return handle_.get(); }
  const std::string& path() const { return path_; }

  void execute(const std::string& sql) const;
  Statement prepare(std::string_view sql, const Row& values = {}) const;
  // The first column of the first row; 0 if there is none.
  std::int64_t integer(std::string_view sql, const Row& values = {}) const;
  // The first column of every row.
  std::vector<std::string> texts(std::string_view sql, const Row& values = {}) const;

  // Throws for the latest error.
  [[noreturn]] void fail() const;

 private:
  std::shared_ptr<sqlite3> handle_;
  std::string path_;
  Purpose purpose_;
};

class Statement {
 public:
  Statement(Connection connection, sqlite3_stmt* handle);

  sqlite3_stmt* handle() const { return handle_.get(); }
  // Rewinds it, with new values for its parameters.
  Statement& bind(const Row& values);
  // False after the last row.
  bool step();
  void run(const Row& values) { bind(values).step(); }

  std::vector<std::string> column_names() const;
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;
  // A blob becomes hexadecimal text.
  Row row() const;

 private:
  Connection connection_;
  std::shared_ptr<sqlite3_stmt> handle_;
};

// Takes the write lock at once, so that it never has to give way half done.
class Transaction {
 public:
  explicit Transaction(Connection connection);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit() const { connection_.execute("COMMIT"); }

 private:
  Connection connection_;
};

}  // namespace ksweep
