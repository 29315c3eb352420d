#include "store/results.hpp"

namespace ksweep {

Statement prepare_results(const Connection& database, const std::string& clauses) {
  return database.prepare(
      "SELECT trial_id, campaign_id, kernel, variant, question_id, question, params, device, "
      "device_name, block_x, block_y, block_z, grid_asked, threads, status, message, timer, "
      "samples, "
      "throttled_samples, median_ms, ci_low_ms, ci_high_ms, min_ms, throughput, throughput_unit, "
      "series_id, started_at, block_asked, ranks, cache, host, device_uuid, driver, toolkit, "
      "plugin_hash, git_commit, tags, seed, ceiling, ceiling_share, energy_j "
      "FROM results WHERE " +
      clauses);
}

std::vector<Result> read_results(Statement& row) {
  std::vector<Result> results;
  while (row.step()) {
    int column = 0;
    const auto text = [&] { return row.text(column++); };
    const auto count = [&] { return static_cast<unsigned>(row.integer(column++)); };
    const auto real = [&] { return row.real(column++); };
    results.push_back({.trial_id = text(),
                       .campaign_id = text(),
                       .kernel = text(),
                       .variant = text(),
                       .question_id = text(),
                       .question_json = text(),
                       .params_json = text(),
                       .device = text(),
                       .device_name = text(),
                       .block = {count(), count(), count()},
                       .grid_asked = text(),
                       .threads = count(),
                       .outcome = {status_named(text()), text()},
                       .timer = text(),
                       .samples = count(),
                       .throttled_samples = count(),
                       .time = {real(), real(), real(), real()},
                       .throughput = real(),
                       .throughput_unit = text(),
                       .series_id = text(),
                       .started_at = text(),
                       .block_asked = text(),
                       .ranks = count(),
                       .cache = text(),
                       .host = text(),
                       .device_uuid = text(),
                       .driver = text(),
                       .toolkit = text(),
                       .plugin_hash = text(),
                       .git_commit = text(),
                       .tags_json = text(),
                       .seed = text(),
                       .ceiling = text(),
                       .ceiling_share = real(),
                       .energy_j = real()});
  }
  return results;
}

std::vector<Result> read_results(const Connection& database, const std::string& condition,
                                 const Row& values) {
  return read_results(prepare_results(database, condition + " ORDER BY started_at").bind(values));
}

std::vector<Result> campaign_results(const Connection& database, const std::string& campaign_id) {
  return read_results(database, "campaign_id = ? AND NOT superseded", {campaign_id});
}

}  // namespace ksweep
