#include "store/results.hpp"

#include <algorithm>

namespace ksweep {

Statement prepare_results(const Connection& database, const std::string& clauses) {
  return database.prepare(R"sql(SELECT
      trial_id, campaign_id, kernel, variant, question_id, question, params, device, device_name,
      block_x, block_y, block_z, grid_asked, threads, status, message, timer, samples,
      throttled_samples, median_ms, ci_low_ms, ci_high_ms, min_ms,
      total_ms, total_low_ms, total_high_ms, prepare_ms, prepare_low_ms, prepare_high_ms,
      reuse, transfer_ms, cost, disturbed,
      (SELECT json_extract(p.measure, '$.precision') FROM provenance p
       WHERE p.trial_id = results.trial_id AND json_extract(p.measure, '$.samples') = 'auto'),
      throughput, throughput_unit, series_id, started_at, block_asked, ranks, cache, host,
      device_uuid, driver, toolkit, plugin_hash, git_commit, uncommitted, tags, seed,
      ceiling, ceiling_share, energy_j, code_hash, notes,
      outputs, registers, shared_bytes, occupancy
    FROM results WHERE )sql" +
                          clauses);
}

std::vector<Result> read_results(Statement& row) {
  std::vector<Result> results;
  while (row.step()) {
    int column = 0;
    const auto text = [&] { return row.text(column++); };
    const auto count = [&] { return static_cast<unsigned>(row.integer(column++)); };
    const auto real = [&] { return row.real(column++); };
    const auto preparation = [&] {
      const bool is_known = !row.is_null(column);
      const Preparation stored{real(), real(), real()};
      return is_known ? std::optional(stored) : std::nullopt;
    };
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
                       .run = {real(), real(), real(), real()},
                       .total = {real(), real(), real()},
                       .preparation = preparation(),
                       .reuse = static_cast<std::size_t>(row.integer(column++)),
                       .transfer_ms = real(),
                       .cost = real(),
                       .is_disturbed = count() != 0,
                       .precision = real(),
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
                       .is_uncommitted = count() != 0,
                       .tags_json = text(),
                       .seed = text(),
                       .ceiling = text(),
                       .ceiling_share = real(),
                       .energy_j = real(),
                       .code_hash = text(),
                       .notes_json = text(),
                       .outputs_json = text(),
                       .registers = count(),
                       .shared_bytes = count(),
                       .occupancy = real()});
  }
  return results;
}

std::vector<Result> read_results(const Connection& database, const std::string& condition,
                                 const Row& values) {
  // SQLite would sort many wide rows in a temporary file, and reading should need no disk space.
  std::vector<Result> results = read_results(prepare_results(database, condition).bind(values));
  std::ranges::stable_sort(results, {}, &Result::started_at);
  return results;
}

std::vector<Result> campaign_results(const Connection& database, const std::string& campaign_id) {
  return read_results(database, "campaign_id = ? AND NOT superseded", {campaign_id});
}

std::set<std::pair<std::string, std::string>> path_params(const Connection& database) {
  Statement row = database.prepare(R"sql(SELECT DISTINCT kernel, substr(member.key, 6)
    FROM (SELECT DISTINCT kernel, recipe FROM trial WHERE instr(recipe, '"path ')), json_each(recipe) member
    WHERE member.key LIKE 'path %' AND json_extract(recipe, '$.kernel') = kernel)sql");
  std::set<std::pair<std::string, std::string>> params;
  while (row.step()) params.emplace(row.text(0), row.text(1));
  return params;
}

}  // namespace ksweep
