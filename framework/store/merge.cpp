#include "store/merge.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace ksweep {
namespace {

// From the source's keys to the target's.
using Keys = std::unordered_map<std::int64_t, std::int64_t>;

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
  void copy(const std::map<std::string, const Keys*>& references) {
    Row row = rows_.row();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (columns_[i] == "key") row[i] = {};
      const auto keys = references.find(columns_[i]);
      if (keys == references.end()) continue;
      const auto key = keys->second->find(rows_.integer(static_cast<int>(i)));
      if (key == keys->second->end()) {
        throw UsageError(fmt::format("{}: a row's {} is missing; the file is damaged or was edited",
                                     source_.path(), columns_[i]));
      }
      row[i] = key->second;
    }
    insert_.run(row);
  }

 private:
  Connection source_;
  Statement rows_;
  std::vector<std::string> columns_;
  Statement insert_;
};

// For a table that starts with `key, id`. Fills `all` with every row's key and `added` with the
// new.
void copy_new_rows(const Connection& source, const Connection& target, const std::string& table,
                   const std::map<std::string, const Keys*>& references, Keys& all, Keys& added) {
  Copier copier(source, target, table);
  Statement known = target.prepare(fmt::format("SELECT key FROM {} WHERE id = ?", table));
  for (Statement& row = copier.rows(); row.step();) {
    if (known.bind({row.text(1)}).step()) {
      all[row.integer(0)] = known.integer(0);
    } else {
      copier.copy(references);
      all[row.integer(0)] = added[row.integer(0)] = sqlite3_last_insert_rowid(target.handle());
    }
  }
}

// An invocation may have been merged before, while it was still running.
void copy_endings(const Connection& source, const Connection& target) {
  Statement update = target.prepare(
      "UPDATE invocation SET finished_at = ?, exit_status = ? WHERE id = ? AND finished_at IS "
      "NULL");
  Statement ended = source.prepare(
      "SELECT finished_at, exit_status, id FROM invocation WHERE finished_at IS NOT NULL");
  while (ended.step()) update.run(ended.row());
}

}  // namespace

Merged merge(const Connection& source, const Connection& target) {
  const Transaction transaction(target);
  source.execute("BEGIN");  // one snapshot, even if a campaign is still writing to it
  Keys campaigns;
  Keys new_campaigns;
  Keys invocations;
  Keys new_invocations;
  Keys trials;
  Keys new_trials;
  copy_new_rows(source, target, "campaign", {}, campaigns, new_campaigns);
  copy_new_rows(source, target, "invocation", {{"campaign", &campaigns}}, invocations,
                new_invocations);
  copy_endings(source, target);
  copy_new_rows(source, target, "trial", {{"campaign", &campaigns}, {"invocation", &invocations}},
                trials, new_trials);

  std::vector<std::pair<std::int64_t, std::int64_t>> in_order(new_trials.begin(), new_trials.end());
  std::ranges::sort(in_order);
  const std::map<std::string, const Keys*> references{{"trial", &new_trials}};
  for (const char* table : {"timing", "timing_part", "launch"}) {
    Copier copier(source, target, table, "trial = ?");
    for (const auto& keys : in_order) {
      for (copier.rows().bind({keys.first}); copier.rows().step();) copier.copy(references);
    }
  }
  source.execute("COMMIT");
  transaction.commit();
  return {new_campaigns.size(), new_trials.size(), trials.size() - new_trials.size()};
}

}  // namespace ksweep
