// A user at a shell: a scratch folder, the real ksweep, and the database that it writes there.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace ksweep::test {

// A query's row by column name. NULL reads as "NULL".
using Record = std::map<std::string, std::string>;

class Session : public Scratch {
 public:
  // NAME=VALUE settings for every later command.
  Arguments environment;

  std::string database() const { return path("results.db"); }

  // `ksweep ARGUMENTS`, in the scratch folder and with its database.
  Finished ksweep(const Arguments& arguments) const;
  std::unique_ptr<Process> start(const Arguments& arguments) const;
  // Saves the experiment as experiment.toml, and runs it.
  Finished run(const std::string& experiment, const Arguments& options = {}) const;

  // These read with the plain SQLite library, as any other program would, and throw on an error.
  std::vector<Record> query(const std::string& sql) const;
  std::vector<std::string> column(const std::string& sql) const;
  // The first column of the first row; empty if there is no row.
  std::string value(const std::string& sql) const;
  double number(const std::string& sql) const { return std::stod(value(sql)); }
};

// Whether `ksweep devices` shows one.
bool has_gpu();

}  // namespace ksweep::test
