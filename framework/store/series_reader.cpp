#include "store/series_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ksweep {

SeriesReader::SeriesReader(Connection database, Condition trials)
    : database_(std::move(database)),
      trials_(std::move(trials)),
      latest_(prepare_results(
          database_, fmt::format("({}) AND kernel = ? AND series_id = ? AND NOT superseded "
                                 "ORDER BY started_at DESC LIMIT ?",
                                 trials_.sql))) {}

std::vector<SeriesName> SeriesReader::names(const std::string& kernel) const {
  Condition wanted = trials_;
  if (!kernel.empty()) wanted.add({"kernel = ?", {kernel}});
  // The view's joins would cost more than the index alone, which does if nothing else is asked.
  const char* source = trials_.sql == Condition().sql
                           ? "(SELECT kernel, series AS series_id, started_at FROM trial)"
                           : "results";
  Statement rows = database_.prepare(
      fmt::format("SELECT kernel, series_id FROM {} WHERE {} GROUP BY kernel, series_id "
                  "ORDER BY count(*) > 1 DESC, max(started_at) DESC",
                  source, wanted.sql),
      wanted.values);
  std::vector<SeriesName> names;
  while (rows.step()) names.push_back({rows.text(0), rows.text(1)});
  return names;
}

std::vector<Result> SeriesReader::latest(const SeriesName& series, std::size_t count) {
  Row values = trials_.values;
  values.insert(values.end(),
                {series.kernel, series.id, count != 0 ? static_cast<std::int64_t>(count) : -1});
  std::vector<Result> trials = read_results(latest_.bind(values));
  std::ranges::reverse(trials);
  return trials;
}

}  // namespace ksweep
