#include "store/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/errors.hpp"

namespace ksweep {
namespace {

// Long enough for another process to finish merging a large database.
constexpr int longest_wait_ms = 10 * 60 * 1000;

const char* remedy_for(int code, int system_error) {
  if (system_error == ENOSYS || system_error == ENOLCK) {
    return "; its file system gives no file locks, so name a place on another with --db";
  }
  switch (code) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
      return "; free some disk space or quota, or name another place with --db";
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
      return "; check the permissions of the file and its folder, or name another with --db";
    case SQLITE_BUSY:
      return "; another program holds it, so end that program's transaction";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return "; it is damaged or cut short, so copy it again or try `.recover` in sqlite3";
    default:
      return "";
  }
}

}  // namespace

Connection::Connection(const std::string& location, int flags, std::string path, Purpose purpose)
    : path_(std::move(path)), purpose_(purpose) {
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(location.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened, sqlite3_close_v2);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, longest_wait_ms);
}

void Connection::execute(const std::string& sql) const {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

Statement Connection::prepare(std::string_view sql, const Row& values) const {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr) !=
      SQLITE_OK) {
    fail();
  }
  return Statement(*this, prepared).bind(values);
}

std::int64_t Connection::integer(std::string_view sql, const Row& values) const {
  Statement statement = prepare(sql, values);
  return statement.step() ? statement.integer(0) : 0;
}

std::vector<std::string> Connection::texts(std::string_view sql, const Row& values) const {
  std::vector<std::string> column;
  for (Statement statement = prepare(sql, values); statement.step();) {
    column.push_back(statement.text(0));
  }
  return column;
}

void Connection::fail() const {
  const int code = sqlite3_errcode(handle());
  const int cause =
      code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(handle()) : 0;
  const std::string message = fmt::format(
      "{}: {}{}{}", path_, sqlite3_errmsg(handle()),
      cause != 0 ? fmt::format(" ({})", std::strerror(cause)) : "", remedy_for(code, cause));
  if (purpose_ == Purpose::writing) throw StoreError(message);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  throw UsageError(message);
}

Statement::Statement(Connection connection, sqlite3_stmt* handle)
    : connection_(std::move(connection)), handle_(handle, sqlite3_finalize) {}

Statement& Statement::bind(const Row& values) {
  sqlite3_reset(handle());
  int index = 0;
  for (const Cell& value : values) {
    ++index;
    int result = SQLITE_OK;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      result = sqlite3_bind_int64(handle(), index, *integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
      result = sqlite3_bind_double(handle(), index, *real);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      result = sqlite3_bind_text64(handle(), index, text->data(), text->size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    } else {
      result = sqlite3_bind_null(handle(), index);
    }
    if (result != SQLITE_OK) connection_.fail();
  }
  return *this;
}

bool Statement::step() {
  const int result = sqlite3_step(handle());
  if (result != SQLITE_ROW && result != SQLITE_DONE) connection_.fail();
  return result == SQLITE_ROW;
}

std::vector<std::string> Statement::column_names() const {
  std::vector<std::string> names(sqlite3_column_count(handle()));
  for (int column = 0; std::string & name : names) name = sqlite3_column_name(handle(), column++);
  return names;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle(), column); }

double Statement::real(int column) const { return sqlite3_column_double(handle(), column); }

std::string Statement::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
  return bytes != nullptr ? std::string(bytes, sqlite3_column_bytes(handle(), column)) : "";
}

Row Statement::row() const {
  Row cells(sqlite3_column_count(handle()));
  for (int column = 0; Cell & cell : cells) {
    const int type = sqlite3_column_type(handle(), column);
    if (type == SQLITE_INTEGER) cell = integer(column);
    if (type == SQLITE_FLOAT) cell = real(column);
    if (type == SQLITE_TEXT) cell = text(column);
    if (type == SQLITE_BLOB) {
      std::string digits;
      for (const unsigned char byte : text(column)) digits += fmt::format("{:02x}", byte);
      cell = digits;
    }
    ++column;
  }
  return cells;
}

Transaction::Transaction(Connection connection) : connection_(std::move(connection)) {
  connection_.execute("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(connection_.handle()) != 0) return;
  sqlite3_exec(connection_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace ksweep
