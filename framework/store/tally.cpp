#include "store/tally.hpp"

#include <fmt/core.h>

#include <map>

#include "core/errors.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr const char* current = "results WHERE campaign_id = ?1 AND NOT superseded";
constexpr const char* failed = "status NOT IN ('ok', 'unverified', 'skipped', 'pruned')";

// A shard's latest split must be one that all the others have run too.
constexpr const char* is_missplit = R"sql(c.shards > 1 AND EXISTS (
  SELECT 1 FROM (SELECT DISTINCT split FROM (
    SELECT split, max(started_at) FROM invocation WHERE campaign = c.key GROUP BY shard)) l
  WHERE l.split IS NOT NULL AND (
    SELECT count(DISTINCT shard) > count(DISTINCT iif(split = l.split, shard, NULL))
    FROM invocation WHERE campaign = c.key AND split IS NOT NULL)))sql";

constexpr std::size_t most_named_shards = 8;

std::string missing_shards(std::size_t count, const std::map<std::size_t, std::size_t>& present) {
  if (present.size() >= count) return "";
  const std::size_t missing = count - present.size();
  TextList names;
  for (std::size_t shard = 0; shard < count && names.size() < most_named_shards; ++shard) {
    if (!present.contains(shard)) names.push_back(std::to_string(shard));
  }
  if (missing > names.size()) names.emplace_back("...");
  return fmt::format("{} of {} shards {} missing (number {})", missing, count,
                     missing == 1 ? "is" : "are", join(names, ", "));
}

}  // namespace

Tally tally(const Connection& database, const std::string& campaign_id) {
  Statement row = database.prepare(
      fmt::format("SELECT count(*), count(*) FILTER (WHERE {}) FROM {}", failed, current),
      {campaign_id});
  row.step();
  return {static_cast<std::size_t>(row.integer(0)), static_cast<std::size_t>(row.integer(1))};
}

std::string gaps_in(const Connection& database, const std::string& campaign_id) {
  // A resumed shard plans only what is left of it.
  Statement row = database.prepare(
      "SELECT i.shard, max(i.planned), c.shards FROM campaign c JOIN invocation i "
      "ON i.campaign = c.key WHERE c.id = ? GROUP BY i.shard",
      {campaign_id});
  std::map<std::size_t, std::size_t> planned_by_shard;
  std::size_t planned = 0;
  std::size_t shards = 0;
  while (row.step()) {
    planned += planned_by_shard[row.integer(0)] = row.integer(1);
    shards = row.integer(2);
  }
  TextList gaps{missing_shards(shards, planned_by_shard)};
  if (const std::size_t stored = tally(database, campaign_id).trials; stored < planned) {
    gaps.push_back(fmt::format("{} of {} {} missing", planned - stored,
                               plural(planned, "planned trial"),
                               planned - stored == 1 ? "is" : "are"));
  }
  if (database.integer(fmt::format("SELECT {} FROM campaign c WHERE id = ?", is_missplit),
                       {campaign_id}) != 0) {
    gaps.emplace_back(
        "its shards had different variants, inputs or sweeps, so may have left trials out");
  }
  std::erase(gaps, "");
  return join(gaps, "; ");
}

TextList missplit_campaigns(const Connection& database) {
  return database.texts(fmt::format("SELECT id FROM campaign c WHERE {}", is_missplit));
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
