#include "store/results.hpp"

namespace ksweep {

std::vector<Result> read_results(const Connection& database, const std::string& condition,
                                 const Row& values) {
  Statement row = database.prepare(
      "SELECT trial_id, campaign_id, kernel, variant, question_id, question, params, device, "
      "device_name, block_x, block_y, block_z, grid_asked, threads, status, message, timer, "
      "samples, "
      "throttled_samples, median_ms, ci_low_ms, ci_high_ms, min_ms, throughput, throughput_unit "
      "FROM results WHERE " +
          condition + " ORDER BY started_at",
      values);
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
                       .throughput_unit = text()});
  }
  return results;
}

std::vector<Result> campaign_results(const Connection& database, const std::string& campaign_id) {
  return read_results(database, "campaign_id = ? AND NOT superseded", {campaign_id});
}

}  // namespace ksweep
