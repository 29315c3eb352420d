#include "store/series_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ksweep {

SeriesReader::SeriesReader(Connection database, Condition trials)
    : database_(std::move(database)),
      trials_(std::move(trials)),
      latest_(prepare_results(
          database_, fmt::format("({}) AND kernel = ? AND series_id = ? AND NOT superseded "
                                 "ORDER BY started_at DESC LIMIT ?",
                                 trials_.sql))) {}

std::vector<SeriesName> SeriesReader::names(const std::string& kernel, const Condition& settings) {
  spellings_ = Spellings(database_, kernel);
  Condition wanted = trials_;
  if (!kernel.empty()) wanted.add({"kernel = ?", {kernel}});
  // The view's joins would cost more than the index alone, which does if nothing else is asked.
  const char* source = trials_.sql == Condition().sql
                           ? "(SELECT key, kernel, series AS series_id, started_at FROM trial)"
                           : "(SELECT t.key, r.* FROM results r JOIN trial t ON t.id = r.trial_id)";
  const std::string fits = settings.sql == Condition().sql
                               ? "1"
                               : fmt::format(
                                     "EXISTS (SELECT 1 FROM results WHERE trial_id = (SELECT id "
                                     "FROM trial WHERE key = last_key) AND ({}))",
                                     settings.sql);
  wanted.values.insert(wanted.values.end(), settings.values.begin(), settings.values.end());
  // Beside max(), SQLite takes a bare column from the row of that maximum.
  Statement rows = database_.prepare(fmt::format(R"sql(SELECT kernel, series_id FROM
          (SELECT kernel, series_id, count(*) AS runs, max(started_at) AS last_start, key AS last_key
           FROM {} WHERE {} GROUP BY kernel, series_id)
        WHERE {} ORDER BY runs > 1 DESC, last_start DESC)sql",
                                                 source, wanted.sql, fits),
                                     wanted.values);
  std::vector<SeriesName> names;
  for (std::set<std::string> seen; rows.step();) {
    std::string id = spellings_.joined(rows.text(1));
    if (spellings_.members(id).size() == 1 || seen.insert(id).second)
      names.push_back({rows.text(0), std::move(id)});
  }
  return names;
}

std::vector<Result> SeriesReader::latest(const SeriesName& series, std::size_t count) {
  std::vector<Result> trials;
  for (const std::string& id : spellings_.members(series.id)) {
    Row values = trials_.values;
    values.insert(values.end(),
                  {series.kernel, id, count != 0 ? static_cast<std::int64_t>(count) : -1});
    std::ranges::move(read_results(latest_.bind(values)), std::back_inserter(trials));
  }
  std::ranges::stable_sort(trials, std::greater(), &Result::started_at);
  if (count != 0 && trials.size() > count) trials.resize(count);
  std::ranges::reverse(trials);
  for (Result& trial : trials) spellings_.respell(trial);
  return trials;
}

}  // namespace ksweep
