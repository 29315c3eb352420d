#include "store/merge.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <map>

#include "core/errors.hpp"
#include "store/verdicts.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// From the source's keys to the target's.
using Keys = std::map<std::int64_t, std::int64_t>;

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

struct Copied {
  Keys all;
  Keys added;
};

// For a table that starts with `key, id`.
Copied copy_new_rows(const Connection& source, const Connection& target, const std::string& table,
                     const std::map<std::string, const Keys*>& references) {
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
  const std::map<std::string, const Keys*> references{{owner, &added}};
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
  for (Statement wrong = source.prepare("SELECT id, message FROM trial WHERE status = 'wrong'");
       wrong.step();) {
    fail_trial(target, wrong.text(0), wrong.text(1));
  }
}

}  // namespace

Merged merge(const Connection& source, const Connection& target) {
  const Transaction transaction(target);
  source.execute("BEGIN");  // one snapshot, even if a campaign is still writing to it
  const Copied campaigns = copy_new_rows(source, target, "campaign", {});
  const Copied invocations =
      copy_new_rows(source, target, "invocation", {{"campaign", &campaigns.all}});
  copy_changes(source, target);
  const Copied trials = copy_new_rows(
      source, target, "trial", {{"campaign", &campaigns.all}, {"invocation", &invocations.all}});
  for (const char* table : {"timing", "timing_part", "launch"}) {
    copy_details(source, target, table, "trial", trials.added);
  }
  const Copied profiles = copy_new_rows(source, target, "profile", {{"trial", &trials.all}});
  copy_details(source, target, "counter", "profile", profiles.added);
  source.execute("COMMIT");
  transaction.commit();
  return {campaigns.added.size(), trials.added.size(), trials.all.size() - trials.added.size()};
}

}  // namespace ksweep
