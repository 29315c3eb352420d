#include "store/merge.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "store/copies.hpp"
#include "store/database.hpp"
#include "store/repeats.hpp"
#include "store/verdicts.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// From the source's keys to the target's.
using Keys = std::map<std::int64_t, std::int64_t>;

// How a column that refers to another row gets its value in the target: through `keys`, from the
// source's column `by`.
struct Reference {
  std::string column;
  const Keys* keys;
  std::string by = column;
};

// Copies a table's rows, whatever columns it has.
class Copier {
 public:
  Copier(const Connection& source, const Connection& target, const std::string& table,
         const std::string& condition = "1")
      : source_(source),
        rows_(source.prepare(fmt::format("SELECT * FROM {} WHERE {}", table, condition))),
        columns_(rows_.column_names()),
        insert_(target.prepare(
            fmt::format("INSERT INTO {} VALUES ({})", table,
                        join(std::vector<std::string>(columns_.size(), "?"), ",")))) {}

  Statement& rows() { return rows_; }

  // Inserts the current row, with the named columns translated and with a new key.
  void copy(const std::vector<Reference>& references) {
    const auto place = [&](const std::string& name) {
      return static_cast<int>(std::ranges::find(columns_, name) - columns_.begin());
    };
    Row row = rows_.row();
    if (columns_[0] == "key") row[0] = {};
    for (const auto& [column, keys, by] : references) {
      const auto key = keys->find(rows_.integer(place(by)));
      if (key == keys->end()) {
        throw UsageError(fmt::format("{}: a row's {} is missing; the file is damaged or was edited",
                                     source_.path(), by));
      }
      row[place(column)] = key->second;
    }
    insert_.run(row);
  }

 private:
  Connection source_;
  Statement rows_;
  std::vector<std::string> columns_;
  Statement insert_;
};

struct Copied {
  Keys all;
  Keys added;
};

// For a table that starts with `key, id`.
Copied copy_new_rows(const Connection& source, const Connection& target, const std::string& table,
                     const std::vector<Reference>& references) {
  Copied copied;
  Copier copier(source, target, table);
  Statement known = target.prepare(fmt::format("SELECT key FROM {} WHERE id = ?", table));
  for (Statement& row = copier.rows(); row.step();) {
    const std::int64_t key = row.integer(0);
    if (known.bind({row.text(1)}).step()) {
      copied.all[key] = known.integer(0);
    } else {
      copier.copy(references);
      copied.all[key] = copied.added[key] = sqlite3_last_insert_rowid(target.handle());
    }
  }
  return copied;
}

// For a table whose rows belong to the `added` rows of `owner`.
void copy_details(const Connection& source, const Connection& target, const std::string& table,
                  const std::string& owner, const Keys& added) {
  const std::vector<Reference> references{{owner, &added}};
  Copier copier(source, target, table, owner + " = ?");
  for (const auto& keys : added) {
    for (copier.rows().bind({keys.first}); copier.rows().step();) copier.copy(references);
  }
}

// What can change in a row after it was first merged: an invocation ends, and a trial is retired
// or checked again.
void copy_changes(const Connection& source, const Connection& target) {
  const auto copy = [&](const char* select, const char* update) {
    Statement change = target.prepare(update);
    for (Statement changed = source.prepare(select); changed.step();) change.run(changed.row());
  };
  copy("SELECT finished_at, exit_status, id FROM invocation WHERE finished_at IS NOT NULL",
       "UPDATE invocation SET finished_at = ?, exit_status = ? WHERE id = ? AND finished_at IS "
       "NULL");
  copy("SELECT id FROM trial WHERE retired", "UPDATE trial SET retired = 1 WHERE id = ?");
  copy("SELECT checks, id FROM trial WHERE checks IS NOT NULL",
       "UPDATE trial SET checks = ?1 WHERE id = ?2 AND length(coalesce(checks, '')) < length(?1)");
  for (Statement wrong = source.prepare(
           "SELECT id, message FROM trial WHERE status = 'wrong' AND median_ms IS NULL");
       wrong.step();) {
    fail_trial(target, wrong.text(0), wrong.text(1));
  }
}

struct Homes {
  Keys campaigns;                 // in the target, by the source's invocation
  std::set<std::string> crowded;  // ids that the target's runs share with new ones
};

// For a campaign whose id the target knows. A run that is new there gets a campaign to itself,
// until part_repeats has seen its trials.
void house_runs(const Connection& source, const Connection& target, const Statement& campaign,
                std::int64_t relative, Homes& homes) {
  const std::int64_t key = campaign.integer(0);
  // A submission's id is random, so a shard of it that was run again is no repeat.
  const bool is_submitted =
      source.integer(
          R"(SELECT 1 FROM invocation WHERE campaign = ? AND instr(command, '"--submission'))",
          {key}) != 0;
  Statement invocation = source.prepare(
      "SELECT key, id, shard FROM invocation WHERE campaign = ? ORDER BY key", {key});
  Keys home_of_shard;
  while (invocation.step()) {
    const std::int64_t known =
        target.integer("SELECT campaign FROM invocation WHERE id = ?", {invocation.text(1)});
    if (known != 0)
      homes.campaigns[invocation.integer(0)] = home_of_shard[invocation.integer(2)] = known;
  }
  for (invocation.bind({key}); invocation.step();) {
    std::int64_t& home = home_of_shard[invocation.integer(2)];
    if (home == 0 && is_submitted) home = relative;
    if (home == 0) {
      home = add_repeat(target, relative, invocation.text(1));
      target.prepare("UPDATE campaign SET tags = ? WHERE key = ?").run({campaign.text(2), home});
      homes.crowded.insert(campaign.text(1));
    }
    homes.campaigns.try_emplace(invocation.integer(0), home);
  }
}

Homes copy_campaigns(const Connection& source, const Connection& target) {
  Homes homes;
  const std::int64_t last_known = target.integer("SELECT max(key) FROM campaign");
  Copier copier(source, target, "campaign", "key = ?");
  Statement campaign = source.prepare("SELECT key, coalesce(run_as, id), tags FROM campaign");
  while (campaign.step()) {
    const std::int64_t relative =
        target.integer("SELECT key FROM campaign WHERE (id = ?1 OR run_as = ?1) AND key <= ?2",
                       {campaign.text(1), last_known});
    if (relative != 0) {
      house_runs(source, target, campaign, relative, homes);
      continue;
    }
    copier.rows().bind({campaign.integer(0)}).step();
    copier.copy({});
    const std::int64_t home = sqlite3_last_insert_rowid(target.handle());
    Statement invocation =
        source.prepare("SELECT key FROM invocation WHERE campaign = ?", {campaign.integer(0)});
    while (invocation.step()) homes.campaigns[invocation.integer(0)] = home;
  }
  return homes;
}

}  // namespace

Merged merge(const Connection& source, const Connection& target) {
  const Transaction transaction(target);
  source.execute("BEGIN");  // one snapshot, even if a campaign is still writing to it
  const auto count_campaigns = [&] { return target.integer("SELECT count(*) FROM campaign"); };
  const std::int64_t campaigns_before = count_campaigns();
  TextList conflicts = reconcile_copies(source, target);
  const Homes homes = copy_campaigns(source, target);
  const Copied invocations =
      copy_new_rows(source, target, "invocation", {{"campaign", &homes.campaigns, "key"}});
  copy_changes(source, target);
  const Copied trials = copy_new_rows(
      source, target, "trial",
      {{"campaign", &homes.campaigns, "invocation"}, {"invocation", &invocations.all}});
  for (const char* table : {"timing", "timing_part", "launch"}) {
    copy_details(source, target, table, "trial", trials.added);
  }
  const Copied profiles = copy_new_rows(source, target, "profile", {{"trial", &trials.all}});
  copy_details(source, target, "counter", "profile", profiles.added);
  source.execute("COMMIT");
  for (const std::string& id : homes.crowded) part_repeats(target, id);
  const std::int64_t campaigns = std::max<std::int64_t>(count_campaigns() - campaigns_before, 0);
  transaction.commit();
  checkpoint(target);
  return {static_cast<std::size_t>(campaigns), trials.added.size(),
          trials.all.size() - trials.added.size(), std::move(conflicts)};
}

void report_conflicts(const std::string& path, const TextList& conflicts, const Notify& notify) {
  if (conflicts.empty()) return;
  constexpr std::size_t most_shown = 10;
  for (std::size_t i = 0; i < std::min(conflicts.size(), most_shown); ++i) {
    notify(fmt::format("{}: {}", path, conflicts[i]));
  }
  notify(
      fmt::format("{} conflicts with the database on {}, so one of them was edited. The database "
                  "keeps its own; to take the other, `ksweep delete` the campaign and merge again",
                  path, plural(conflicts.size(), "trial")));
}

}  // namespace ksweep
