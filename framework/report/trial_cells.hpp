// The columns that name a trial, in tables for programs.
#pragma once

#include "report/table.hpp"
#include "store/results.hpp"

namespace ksweep {

constexpr bool is_for_people(Format format) {
  return format != Format::csv && format != Format::json;
}

inline Cell or_null(const std::string& text) { return text.empty() ? Cell() : Cell(text); }
inline Cell or_null(double number) { return number == 0 ? Cell() : Cell(number); }

inline Cell prepare_cell(const Result& trial) {
  return trial.preparation ? Cell(trial.preparation->ms) : Cell();
}

inline TextList after_setting_columns(TextList columns) {
  columns.insert(columns.begin(), {"kernel", "variant", "params", "device", "device_name", "block",
                                   "grid", "threads", "series_id"});
  return columns;
}

inline Row setting_cells(const Result& trial) {
  return {trial.kernel,
          trial.variant,
          trial.params_json,
          trial.device,
          trial.device_name,
          or_null(trial.block_asked),
          or_null(trial.grid_asked),
          trial.threads != 0 ? Cell(std::int64_t{trial.threads}) : Cell(),
          trial.series_id};
}

}  // namespace ksweep
