#include "report/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace ksweep {
namespace {

// Enough to group samples by, without a join.
constexpr const char* columns_beside_timings =
    "trial_id, campaign_id, kernel, variant, params, device, block_x, block_y, block_z, threads, "
    "status, timer";

// Those that `others` lacks.
std::string provenance_columns(const Connection& database, const TextList& others) {
  TextList names = database.prepare("SELECT * FROM provenance").column_names();
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::count(others, name) != 0; });
  return join(names, ", ");
}

// Each of these takes a trial's id, and gives what is joined to its row.
std::vector<Statement> joined_queries(const Connection& database, const ExportRequest& request,
                                      const TextList& own_columns) {
  std::vector<Statement> queries;
  if (request.with_provenance) {
    queries.push_back(database.prepare(fmt::format("SELECT {} FROM provenance WHERE trial_id = ?",
                                                   provenance_columns(database, own_columns))));
  }
  if (request.samples || request.phases) {
    queries.push_back(database.prepare(
        fmt::format("SELECT round, sample, phase, ms, clock_mhz, throttled FROM timings "
                    "WHERE trial_id = ? AND iif(phase = 'run', {:d}, {:d})",
                    request.samples, request.phases)));
  }
  return queries;
}

// Joined here, since SQL would have to sort every sample to keep the trials in order.
void add_joined(TableWriter& table, Row& row, std::span<Statement> queries) {
  if (queries.empty()) return table.add(row);
  const std::size_t own = row.size();
  for (Statement& query = queries.front().bind({row.front()}); query.step(); row.resize(own)) {
    std::ranges::move(query.row(), std::back_inserter(row));
    add_joined(table, row, queries.subspan(1));
  }
}

}  // namespace

void export_rows(std::FILE* out, Format format, const Connection& database,
                 const ExportRequest& request) {
  Statement trials =
      database.prepare(fmt::format("SELECT {} FROM {} WHERE {} ORDER BY started_at, trial_id",
                                   request.samples || request.phases ? columns_beside_timings : "*",
                                   request.only_best ? "best" : "results", request.trials.sql),
                       request.trials.values);
  TextList columns = trials.column_names();
  std::vector<Statement> queries = joined_queries(database, request, columns);
  for (const Statement& query : queries)
    std::ranges::move(query.column_names(), std::back_inserter(columns));
  TableWriter table(out, format, columns);
  while (std::ferror(out) == 0 && trials.step()) {
    Row row = trials.row();
    add_joined(table, row, queries);
  }
  table.finish();
}

}  // namespace ksweep
