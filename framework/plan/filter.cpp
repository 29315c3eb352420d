#include "plan/filter.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "plan/chains.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

std::string select_list(const TextList& columns) {
  TextList items;
  for (const std::string& column : columns) {
    items.push_back(
        fmt::format(R"(?{} AS "{}")", items.size() + 1, join(split(column, '"'), "\"\"")));
  }
  return join(items, ", ");
}

}  // namespace

Filter::Filter(const Written& expression, const TextList& columns) : line_(expression.line) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database, sqlite3_close_v2);
  // Otherwise a misspelt name in double quotes would silently be text.
  sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_limit(database, SQLITE_LIMIT_LENGTH, 1 << 20);
  sqlite3_progress_handler(
      database, 10000, [](void* calls) { return ++*static_cast<int*>(calls) > 100 ? 1 : 0; },
      &progress_calls_);

  const std::optional<std::string> condition = expand_chains(expression.text());
  if (!condition) refuse("it nests too deeply; make it simpler");
  const std::string sql = fmt::format("SELECT 1 FROM (SELECT {}) WHERE ({}\n) IS NOT FALSE",
                                      select_list(columns), *condition);
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  const int result = sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, &rest);
  statement_.reset(statement, sqlite3_finalize);
  if (result == SQLITE_OK && *rest == '\0') return;
  const std::string reason =
      result == SQLITE_OK ? "it must be one expression" : sqlite3_errmsg(database);
  const std::string unknown = "no such column: ";
  if (!reason.starts_with(unknown))
    refuse(reason + R"(; write SQL, as in "block_x <= 64 AND n > 1")");
  refuse(fmt::format("{}; {}; text goes in single quotes", reason,
                     suggest(reason.substr(unknown.size()), columns)));
}

void Filter::set(std::size_t column, const std::optional<Value>& value) {
  sqlite3_stmt* statement = statement_.get();
  const int index = static_cast<int>(column) + 1;
  if (!value) {
    sqlite3_bind_null(statement, index);
  } else if (const auto* integer = std::get_if<std::int64_t>(&*value)) {
    sqlite3_bind_int64(statement, index, *integer);
  } else if (const auto* real = std::get_if<double>(&*value)) {
    sqlite3_bind_double(statement, index, *real);
  } else if (const auto* flag = std::get_if<bool>(&*value)) {
    sqlite3_bind_int(statement, index, *flag ? 1 : 0);
  } else {
    sqlite3_bind_text(statement, index, to_text(*value).c_str(), -1, SQLITE_TRANSIENT);
  }
}

bool Filter::accepts() {
  progress_calls_ = 0;
  const int result = sqlite3_step(statement_.get());
  if (result == SQLITE_INTERRUPT) refuse("it takes too long; make it simpler");
  if (result != SQLITE_ROW && result != SQLITE_DONE) refuse(sqlite3_errmsg(database_.get()));
  sqlite3_reset(statement_.get());
  return result == SQLITE_ROW;
}

void Filter::refuse(const std::string& reason) const {
  throw InputError(line_, "where: " + reason);
}

}  // namespace ksweep
