#include "store/repeats.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "store/campaigns.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

// A shard's invocations in one campaign: its first, and those that resumed it.
struct Run {
  std::int64_t campaign;
  std::int64_t shard;
  std::int64_t first_key;
  std::string first_id;
  double start;  // in seconds
  double end;
  bool is_founder;  // it was in its campaign before any other
  bool is_sharded;
  std::set<std::string> work;
  bool begins_campaign = false;
};

std::vector<Run> runs_by_time(const Connection& database, const std::string& run_as) {
  Statement row = database.prepare(
      R"sql(SELECT c.key, i.shard, min(i.key), min(i.started_at || i.id) AS start,
              julianday(min(i.started_at)) * 86400,
              julianday(max(coalesce(i.finished_at, i.started_at))) * 86400,
              min(i.key) = (SELECT min(key) FROM invocation WHERE campaign = c.key), c.shards > 1
            FROM campaign c JOIN invocation i ON i.campaign = c.key
            WHERE coalesce(c.run_as, c.id) = ? GROUP BY c.key, i.shard ORDER BY start)sql",
      {run_as});
  std::vector<Run> runs;
  while (row.step()) {
    // A shard may land on another model of device, which is part of a slot.
    const TextList work = database.texts(
        R"sql(SELECT DISTINCT iif(?3, t.problem_id || t.variant || t.device, t.slot)
              FROM trial t JOIN invocation i ON i.key = t.invocation
              WHERE t.campaign = ?1 AND i.shard = ?2)sql",
        {row.integer(0), row.integer(1), row.integer(7)});
    runs.push_back(
        {.campaign = row.integer(0),
         .shard = row.integer(1),
         .first_key = row.integer(2),
         .first_id =
             database.texts("SELECT id FROM invocation WHERE key = ?", {row.integer(2)}).at(0),
         .start = row.real(4),
         .end = row.real(5),
         .is_founder = row.integer(6) != 0,
         .is_sharded = row.integer(7) != 0,
         .work = {work.begin(), work.end()}});
  }
  return runs;
}

bool repeats(const Run& later, const Run& earlier) {
  if (later.shard != earlier.shard) return false;
  if (later.work.empty() || earlier.work.empty()) return later.is_sharded;
  return std::ranges::any_of(later.work,
                             [&](const std::string& item) { return earlier.work.contains(item); });
}

// Between a run and its repeat, a pause that dwarfs the others ends a campaign. So a night that
// lacks a shard does not take the next night's.
void begin_after_long_pause(std::span<Run> runs) {
  double busy_until = runs.front().end;
  double all = 0;
  double longest = 0;
  Run* after_longest = nullptr;
  for (Run& run : runs.subspan(1)) {
    const double pause = std::max(run.start - busy_until, 0.0);
    busy_until = std::max(busy_until, run.end);
    all += pause;
    if (pause <= longest) continue;
    longest = pause;
    after_longest = &run;
  }
  if (after_longest != nullptr && longest > 1 && longest > 0.9 * all) {
    after_longest->begins_campaign = true;
  }
}

void mark_beginnings(std::span<Run> runs) {
  std::vector<std::size_t> repeated(runs.size(), SIZE_MAX);  // the latest run that each repeats
  for (std::size_t later = 0; later < runs.size(); ++later) {
    for (std::size_t earlier = later; earlier-- > 0;) {
      if (!repeats(runs[later], runs[earlier])) continue;
      repeated[later] = earlier;
      begin_after_long_pause(runs.subspan(earlier, later - earlier + 1));
      break;
    }
  }
  for (std::size_t first = 0, i = 0; i < runs.size(); ++i) {
    if (i == 0 || (repeated[i] != SIZE_MAX && repeated[i] >= first)) runs[i].begins_campaign = true;
    if (runs[i].begins_campaign) first = i;
  }
}

// A campaign's id and tags stay with the run that founded it.
std::int64_t campaign_for(const Connection& database, std::span<const Run> together) {
  const Run& oldest = *std::ranges::min_element(
      together, {}, [](const Run& run) { return std::pair(!run.is_founder, run.first_key); });
  return oldest.is_founder ? oldest.campaign
                           : add_repeat(database, oldest.campaign, oldest.first_id);
}

}  // namespace

std::int64_t add_repeat(const Connection& database, std::int64_t campaign,
                        const std::string& invocation_id) {
  std::string id = hash_of({"repeat", invocation_id});
  if (has_campaign(database, id)) id = random_id();
  database
      .prepare(
          "INSERT INTO campaign (id, experiment, fingerprint, tags, shards, run_as) SELECT ?, "
          "experiment, fingerprint, tags, shards, coalesce(run_as, id) FROM campaign WHERE key = ?")
      .run({id, campaign});
  return database.integer("SELECT key FROM campaign WHERE id = ?", {id});
}

void part_repeats(const Connection& database, const std::string& run_as) {
  std::vector<Run> runs = runs_by_time(database, run_as);
  mark_beginnings(runs);
  // Planned before any moves, since a run is known by where it is.
  std::vector<Row> moves;
  for (auto first = runs.begin(); first != runs.end();) {
    const auto end = std::ranges::find(first + 1, runs.end(), true, &Run::begins_campaign);
    const std::int64_t home = campaign_for(database, {first, end});
    for (; first != end; ++first) {
      if (first->campaign == home) continue;
      Statement invocation =
          database.prepare("SELECT key FROM invocation WHERE campaign = ? AND shard = ?",
                           {first->campaign, first->shard});
      while (invocation.step()) moves.push_back({home, first->campaign, invocation.integer(0)});
    }
  }
  for (const Row& move : moves) {
    database.prepare("UPDATE invocation SET campaign = ? WHERE campaign = ? AND key = ?").run(move);
    database.prepare("UPDATE trial SET campaign = ? WHERE campaign = ? AND invocation = ?")
        .run(move);
  }
  database
      .prepare(
          "DELETE FROM campaign WHERE coalesce(run_as, id) = ? "
          "AND key NOT IN (SELECT campaign FROM invocation)")
      .run({run_as});
}

}  // namespace ksweep
