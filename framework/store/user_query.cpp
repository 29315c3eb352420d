#include "store/user_query.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "core/errors.hpp"
#include "store/aggregates.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

std::string with_hint(const Connection& database, const std::string& message) {
  const std::string name = message.substr(message.find_last_of(" .") + 1);
  if (message.starts_with("no such table")) {
    return message + "; " +
           suggest(name, database.texts("SELECT name FROM sqlite_master WHERE type = 'view'"));
  }
  if (!message.starts_with("no such column")) return message;
  const std::string hint =
      suggest(name, database.texts("SELECT DISTINCT c.name FROM sqlite_master v, "
                                   "pragma_table_info(v.name) c WHERE v.type = 'view'"));
  return fmt::format("{}; {} A parameter is read as json_extract(params, '$.n')", message,
                     hint.substr(0, hint.find(" (known")));
}

}  // namespace

Statement prepare_user_query(const Connection& database, const std::string& sql) {
  // ATTACH counts as reading, yet it can create a file.
  sqlite3_limit(database.handle(), SQLITE_LIMIT_ATTACHED, 0);
  add_aggregates(database);
  std::optional<Statement> query;
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database.handle(), rest, -1, &prepared, &rest) != SQLITE_OK) {
      if (sqlite3_errcode(database.handle()) != SQLITE_ERROR) database.fail();
      throw UsageError("the query is not valid: " +
                       with_hint(database, sqlite3_errmsg(database.handle())));
    }
    if (prepared == nullptr) continue;
    const Statement statement(database, prepared);
    if (sqlite3_stmt_readonly(prepared) == 0 || sqlite3_column_count(prepared) == 0) {
      throw UsageError("a query may only read; use the sqlite3 shell to change the database");
    }
    if (query) throw UsageError("give one SQL statement at a time");
    query = statement;
  }
  if (!query) throw UsageError("the query is empty; try 'SELECT * FROM best'");
  return *query;
}

void bind_by_name(Statement& query, const std::map<std::string, Cell>& values) {
  std::map<std::string, Cell> unused = values;
  Row row;
  for (int i = 1; i <= sqlite3_bind_parameter_count(query.handle()); ++i) {
    const char* const written = sqlite3_bind_parameter_name(query.handle(), i);
    if (written == nullptr) throw UsageError("write a parameter as :NAME, and give it with --set");
    const std::string name = written + 1;
    if (!values.contains(name)) {
      throw UsageError(fmt::format("the query needs {}; add --set {}=VALUE", written, name));
    }
    row.push_back(values.at(name));
    unused.erase(name);
  }
  if (!unused.empty()) {
    throw UsageError(
        fmt::format("the query has no :{}; leave out that --set", unused.begin()->first));
  }
  query.bind(row);
}

}  // namespace ksweep
