#include "store/tally.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"

namespace ksweep {
namespace {

constexpr const char* current = "results WHERE campaign_id = ?1 AND NOT superseded";
constexpr const char* failed = "status NOT IN ('ok', 'unverified', 'skipped', 'pruned')";

}  // namespace

Tally tally(const Connection& database, const std::string& campaign_id) {
  Statement row = database.prepare(
      fmt::format("SELECT count(*), count(*) FILTER (WHERE {}) FROM {}", failed, current),
      {campaign_id});
  row.step();
  return {static_cast<std::size_t>(row.integer(0)), static_cast<std::size_t>(row.integer(1))};
}

TextList device_models(const Connection& database, const std::string& campaign_id) {
  return database.texts(fmt::format("SELECT DISTINCT device_name FROM {}", current), {campaign_id});
}

TextList mixed_models(const Connection& database, const std::string& campaign_id) {
  return database.texts(fmt::format(R"sql(SELECT DISTINCT device_name FROM {0} AND device IN (
      SELECT device FROM {0} GROUP BY device HAVING count(DISTINCT device_name) > 1))sql",
                                    current),
                        {campaign_id});
}

void retire_failures(const Connection& database, const std::string& campaign_id) {
  database
      .prepare(
          fmt::format("UPDATE trial SET retired = 1 WHERE {} AND id IN (SELECT trial_id FROM {})",
                      failed, current))
      .run({campaign_id});
}

void require_intact(const Connection& database) {
  const TextList findings = database.texts("PRAGMA quick_check(1)");
  if (findings == TextList{"ok"}) return;
  throw DamagedDatabase(fmt::format("{} is damaged: {}", database.path(), findings.at(0)));
}

}  // namespace ksweep
