#include "support/session.hpp"

#include <sqlite3.h>

#include <functional>
#include <stdexcept>

namespace ksweep::test {
namespace {

using Visit = std::function<void(int count, char** values, char** names)>;

void execute(const std::string& path, const std::string& sql, Visit visit) {
  sqlite3* opened = nullptr;
  sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  sqlite3_busy_timeout(opened, 60000);
  const auto forward = [](void* visitor, int count, char** values, char** names) {
    (*static_cast<Visit*>(visitor))(count, values, names);
    return 0;
  };
  if (sqlite3_exec(opened, sql.c_str(), forward, &visit, nullptr) != SQLITE_OK) {
    throw std::runtime_error(std::string(sqlite3_errmsg(opened)) + " in: " + sql);
  }
}

std::string shown(const char* value) { return value != nullptr ? value : "NULL"; }

}  // namespace

Finished Session::ksweep(const Arguments& arguments) const { return start(arguments)->wait(); }

std::unique_ptr<Process> Session::start(const Arguments& arguments) const {
  // So wide that no message is wrapped.
  Arguments command{"COLUMNS=1000", "KSWEEP_DB=" + database(),
                    "KSWEEP_PLUGIN_PATH=", "KSWEEP_LOCK_DIR=" + root().string(),
                    "XDG_CACHE_HOME=" + path("cache")};
  command.insert(command.end(), environment.begin(), environment.end());
  command.push_back(program("ksweep"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::make_unique<Process>(command, root());
}

Finished Session::run(const std::string& experiment, const Arguments& options) const {
  write("experiment.toml", experiment);
  Arguments arguments{"run", "experiment.toml"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return ksweep(arguments);
}

std::vector<Record> Session::query(const std::string& sql) const {
  std::vector<Record> records;
  execute(database(), sql, [&](int count, char** values, char** names) {
    Record& record = records.emplace_back();
    for (int i = 0; i < count; ++i) record[names[i]] = shown(values[i]);
  });
  return records;
}

std::vector<std::string> Session::column(const std::string& sql) const {
  std::vector<std::string> cells;
  execute(database(), sql, [&](int, char** values, char**) { cells.push_back(shown(values[0])); });
  return cells;
}

std::string Session::value(const std::string& sql) const {
  const std::vector<std::string> cells = column(sql);
  return cells.empty() ? "" : cells.front();
}

bool has_gpu() {
  static const bool found = Session().ksweep({"devices"}).out.find("cuda:0") != std::string::npos;
  return found;
}

}  // namespace ksweep::test
