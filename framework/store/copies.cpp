#include "store/copies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "store/dump_layout.hpp"

namespace ksweep {
namespace {

struct Copies {
  const TextList& columns;
  Row theirs;  // the source's
  Row ours;

  std::size_t place(std::string_view column) const {
    return std::ranges::find(columns, column) - columns.begin();
  }
  std::string text(const Row& row, std::string_view column) const {
    const auto* found = std::get_if<std::string>(&row.at(place(column)));
    return found != nullptr ? *found : "";
  }
  bool are_texts(std::size_t i) const {
    return std::holds_alternative<std::string>(theirs[i]) &&
           std::holds_alternative<std::string>(ours[i]);
  }
};

// For a table that starts with `key, id`.
void for_each_known_row(const Connection& source, const Connection& target, const char* table,
                        const std::function<void(const Copies&)>& visit) {
  Statement theirs = source.prepare(fmt::format("SELECT * FROM {}", table));
  Statement ours = target.prepare(fmt::format("SELECT * FROM {} WHERE id = ?", table));
  for (const TextList columns = theirs.column_names(); theirs.step();) {
    if (ours.bind({theirs.text(1)}).step()) visit({columns, theirs.row(), ours.row()});
  }
}

// Anonymity changes only text.
void take_texts(const Connection& target, const char* table, const Copies& copies,
                const std::set<std::string_view>& except) {
  for (std::size_t i = 0; i < copies.columns.size(); ++i) {
    if (!copies.are_texts(i) || copies.theirs[i] == copies.ours[i]) continue;
    if (except.contains(copies.columns[i])) continue;
    target.prepare(fmt::format("UPDATE {} SET {} = ? WHERE key = ?", table, copies.columns[i]))
        .run({copies.theirs[i], copies.ours[0]});
  }
}

// A real run has an absolute folder.
void restore_invocations(const Connection& source, const Connection& target) {
  for_each_known_row(source, target, "invocation", [&](const Copies& copies) {
    if (copies.text(copies.ours, "directory") != "." ||
        copies.text(copies.theirs, "directory") == ".")
      return;
    take_texts(target, "invocation", copies, {});
    const std::size_t campaign = copies.place("campaign");
    Statement real = source.prepare("SELECT experiment, tags FROM campaign WHERE key = ?",
                                    {copies.theirs[campaign]});
    if (!real.step()) return;
    target.prepare("UPDATE campaign SET experiment = ?, tags = ? WHERE key = ?")
        .run({real.text(0), real.text(1), copies.ours[campaign]});
  });
}

bool is_anonymous(const Copies& trial, const Row& row) {
  return trial.text(row, "plugin_path").find('/') == std::string::npos;
}

// A later check may fail a trial, which then loses its times.
bool was_failed_later(const Copies& trial) {
  const std::size_t time = trial.place("median_ms");
  const auto has_fallen = [&](const Row& before, const Row& after) {
    return trial.text(before, "status") == "ok" && trial.text(after, "status") == "wrong" &&
           after[time] == Cell();
  };
  return has_fallen(trial.ours, trial.theirs) || has_fallen(trial.theirs, trial.ours);
}

std::string difference_in_row(const Copies& trial) {
  static const std::set<std::string_view> may_differ{"key", "campaign", "invocation", "retired",
                                                     "checks"};
  const bool has_aliases = is_anonymous(trial, trial.ours) || is_anonymous(trial, trial.theirs);
  for (std::size_t i = 0; i < trial.columns.size(); ++i) {
    const std::string& column = trial.columns[i];
    if (trial.theirs[i] == trial.ours[i] || may_differ.contains(column)) continue;
    if (has_aliases && trial.are_texts(i) && column != "status") continue;
    return fmt::format("its {} is {:.60}, but {:.60} in the database", column,
                       dump::encode(trial.theirs[i]), dump::encode(trial.ours[i]));
  }
  return "";
}

}  // namespace

TextList reconcile_copies(const Connection& source, const Connection& target) {
  restore_invocations(source, target);
  const char* const samples = "SELECT count(*), total(ms) FROM timing WHERE trial = ?";
  Statement their_samples = source.prepare(samples);
  Statement our_samples = target.prepare(samples);
  const auto difference = [&](const Copies& trial) -> std::string {
    if (std::string found = difference_in_row(trial); !found.empty()) return found;
    their_samples.bind({trial.theirs[0]}).step();
    our_samples.bind({trial.ours[0]}).step();
    return their_samples.row() == our_samples.row() ? "" : "its samples are not the database's";
  };
  TextList conflicts;
  for_each_known_row(source, target, "trial", [&](const Copies& trial) {
    const bool has_fallen = was_failed_later(trial);
    if (const std::string found = has_fallen ? "" : difference(trial); !found.empty()) {
      conflicts.push_back(fmt::format("trial {}: {}", trial.text(trial.ours, "id"), found));
    } else if (is_anonymous(trial, trial.ours) && !is_anonymous(trial, trial.theirs)) {
      take_texts(target, "trial", trial, {"status", "checks", has_fallen ? "message" : ""});
    }
  });
  return conflicts;
}

}  // namespace ksweep
