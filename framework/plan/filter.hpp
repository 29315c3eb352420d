// A sweep's `where`: an SQL expression, evaluated by SQLite in an empty database.
#pragma once

#include <memory>
#include <optional>

#include "plan/experiment.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ksweep {

// Throws InputError.
class Filter {
 public:
  Filter(const Written& expression, const TextList& columns);
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  // A column is NULL until it is set, and keeps its value between evaluations.
  void set(std::size_t column, const std::optional<Value>& value);
  // NULL accepts, so that a condition on the block does not remove the CPU's trials.
  bool accepts();

 private:
  [[noreturn]] void refuse(const std::string& reason) const;

  int line_;
  int progress_calls_ = 0;
  std::shared_ptr<sqlite3> database_;
  std::shared_ptr<sqlite3_stmt> statement_;
};

}  // namespace ksweep
