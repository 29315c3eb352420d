#include "store/lookup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/json.hpp"
#include "core/numbers.hpp"
#include "support/capture.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t least_commit_digits = 4;

TextList ids_starting(const Connection& database, const char* table, const std::string& prefix) {
  if (prefix.empty()) return {};
  return database.texts(
      fmt::format("SELECT id FROM {} WHERE id >= lower(?1) AND id < lower(?1) || '~' LIMIT 4",
                  table),
      {prefix});
}

Condition in_campaigns(const TextList& ids) {
  return {"campaign_id IN (SELECT value FROM json_each(?))", {to_json(Value(ids))}};
}

// In the repository of the current folder; empty if git does not know the name.
std::string commit_named(const std::string& name) {
  if (name.empty() || name.starts_with('-') || name.starts_with('^')) return "";
  const Captured git = capture({"git", "rev-parse", "--verify", "--quiet", name + "^{commit}"});
  return git.status == 0 ? std::string(trim(git.output)) : "";
}

// The campaigns that are left of each side of any `+`.
std::vector<TextList> sides_of(const Selection& selection) {
  if (selection.choices.empty()) return {selection.campaign_ids};
  const std::set<std::string> left(selection.campaign_ids.begin(), selection.campaign_ids.end());
  std::set<TextList> sides;
  for (TextList side : selection.choices) {
    std::erase_if(side, [&](const std::string& id) { return !left.contains(id); });
    if (!side.empty()) sides.insert(std::move(side));
  }
  return {sides.begin(), sides.end()};
}

// Each function narrows a selection, and gives one with no campaigns if nothing fits.
class Selector {
 public:
  explicit Selector(Connection database) : database_(std::move(database)) {}

  // The whole text is tried first, since a tag's value may hold a comma or a plus.
  Selection narrow(const Selection& among, const std::string& text) const {
    Selection found = by_term(among, text);
    if (!found.campaign_ids.empty()) return found;
    if (const TextList steps = split(text, ','); steps.size() > 1) {
      found = among;
      for (const std::string& step : steps) found = narrow(found, step);
      return found;
    }
    if (const TextList choices = split(text, '+'); choices.size() > 1)
      return either(among, choices);
    throw UsageError(fmt::format(
        "no campaign in {} matches '{}'; give an id, a tag, a commit, a device, a date such "
        "as 2026-03-08, or latest. `ksweep show --list` lists the campaigns",
        database_.path(), text));
  }

 private:
  static Selection keep(Selection among, const TextList& ids) {
    const std::set<std::string> kept(ids.begin(), ids.end());
    std::erase_if(among.campaign_ids, [&](const std::string& id) { return !kept.contains(id); });
    return among;
  }

  Selection either(const Selection& among, const TextList& choices) const {
    TextList ids;
    Condition any{"0"};
    bool names_device = false;
    std::vector<TextList> sides;
    for (const std::string& choice : choices) {
      Selection part = narrow(among, choice);
      ids.insert(ids.end(), part.campaign_ids.begin(), part.campaign_ids.end());
      part.trials.add(in_campaigns(part.campaign_ids));
      any.sql += " OR " + part.trials.sql;
      any.values.insert(any.values.end(), part.trials.values.begin(), part.trials.values.end());
      names_device = names_device || part.names_device;
      std::ranges::move(sides_of(part), std::back_inserter(sides));
    }
    return {keep(among, ids).campaign_ids, any, names_device, sides};
  }

  Selection by_term(const Selection& among, const std::string& text) const {
    if (text.empty()) return {};
    if (text == "latest" || text.starts_with("latest~")) {
      const std::int64_t back = text == "latest" ? 0 : to_integer(text.substr(7)).value_or(-1);
      if (back < 0 || back >= std::ssize(among.campaign_ids)) return {};
      return keep(among, {among.campaign_ids.rbegin()[back]});
    }
    Selection found =
        keep(among, database_.texts("SELECT c.id FROM campaign c, json_each(c.tags) t "
                                    "WHERE ? IN (t.key || '=' || t.value, t.value)",
                                    {text}));
    if (!found.campaign_ids.empty()) return found;
    if (const std::size_t equals = text.find('='); equals != std::string::npos) {
      return by_name(among, text.substr(0, equals), text.substr(equals + 1));
    }
    if (text == "cpu" || text == "gpu" || text.starts_with("cuda:")) {
      return by_name(among, "device", text);
    }
    found = keep(among, database_.texts("SELECT id FROM campaign WHERE experiment = ?", {text}));
    if (found.campaign_ids.empty()) found = by_date(among, "date", text);
    return found.campaign_ids.empty() ? by_id_or_commit(among, text) : found;
  }

  Selection by_name(Selection among, const std::string& name, const std::string& value) const {
    if (value.empty()) return {};
    if (name == "commit") return by_commit(among, value, 1);
    if (name == "date" || name == "since" || name == "before") return by_date(among, name, value);
    const std::optional<Condition> wanted = trials_with(name, value);
    if (!wanted) return {};
    among.names_device = among.names_device || name == "device";
    return by_trials(std::move(among), *wanted);
  }

  // By when a campaign started, in UTC.
  Selection by_date(const Selection& among, const std::string& name,
                    const std::string& text) const {
    constexpr std::size_t day_length = std::string_view("2026-03-08").size();
    const bool is_word = text == "today" || text == "yesterday";
    // SQLite would also take a bare number, or a time of day, for a date.
    const bool is_dated = text.size() >= day_length && text[4] == '-';
    if (!is_word && (!is_dated || (name == "date" && text.size() > day_length))) return {};
    const char* moment = !is_word          ? "julianday(?1)"
                         : text == "today" ? "julianday('now', 'start of day')"
                                           : "julianday('now', 'start of day', '-1 day')";
    const char* test = name == "since"    ? "julianday(min(i.started_at)) >="
                       : name == "before" ? "julianday(min(i.started_at)) <"
                                          : "julianday(min(i.started_at), 'start of day') =";
    return keep(
        among,
        database_.texts(
            fmt::format("SELECT c.id FROM campaign c JOIN invocation i ON i.campaign = c.key "
                        "GROUP BY c.key HAVING {} {}",
                        test, moment),
            is_word ? Row() : Row{text}));
  }

  TextList commits_starting(const std::string& digits, std::size_t least_digits) const {
    if (digits.size() < least_digits) return {};
    return database_.texts(
        "SELECT DISTINCT git_commit FROM invocation WHERE instr(git_commit, lower(?)) = 1",
        {digits});
  }

  static void require_one_meaning(const std::string& digits, const TextList& meanings) {
    if (meanings.size() < 2) return;
    throw UsageError(
        fmt::format("several campaigns or commits start with '{}' ({}); give more digits", digits,
                    join(meanings, ", ")));
  }

  Selection by_id_or_commit(const Selection& among, const std::string& text) const {
    TextList meanings = ids_starting(database_, "campaign", text);
    if (meanings.empty()) return by_commit(among, text, least_commit_digits);
    for (const std::string& commit : commits_starting(text, least_commit_digits)) {
      meanings.push_back("commit=" + commit);
    }
    require_one_meaning(text, meanings);
    return keep(among, meanings);
  }

  // Stored digits come first, so that a database can be read away from its repository.
  std::string commit_meant(const std::string& name, std::size_t least_digits) const {
    const TextList stored = commits_starting(name, least_digits);
    require_one_meaning(name, stored);
    return stored.empty() ? commit_named(name) : stored.front();
  }

  Selection by_commit(const Selection& among, std::string name, std::size_t least_digits) const {
    std::string commit = commit_meant(name, least_digits);
    const bool is_dirty = commit.empty() && name.ends_with(dirty_suffix);
    if (is_dirty) {
      name.resize(name.size() - dirty_suffix.size());
      commit = commit_meant(name, least_digits);
    }
    if (commit.empty()) return {};
    const auto runs = [&](bool uncommitted) {
      return by_trials(among, {"git_commit = ? AND uncommitted = ?",
                               {commit, std::int64_t{uncommitted ? 1 : 0}}});
    };
    Selection found = runs(is_dirty);
    if (!found.campaign_ids.empty()) return found;
    const std::string remedy =
        runs(!is_dirty).campaign_ids.empty()
            ? "`ksweep show --list` lists the commits that were run"
        : is_dirty ? fmt::format("it was only run as committed, which is '{}'", name)
                   : fmt::format("it was only run with uncommitted edits, which is '{}{}'", name,
                                 dirty_suffix);
    throw UsageError(fmt::format("no campaign in {} matches '{}{}', the commit {:.8}; {}",
                                 database_.path(), name, is_dirty ? dirty_suffix : "", commit,
                                 remedy));
  }

  Selection by_trials(Selection among, const Condition& wanted) const {
    among.trials.add(wanted);
    Statement any = database_.prepare("SELECT 1 FROM results WHERE " + among.trials.sql +
                                      " AND campaign_id = ?");
    std::erase_if(among.campaign_ids, [&](const std::string& id) {
      Row values = among.trials.values;
      values.emplace_back(id);
      return !any.bind(values).step();
    });
    return among;
  }

  Connection database_;
};

}  // namespace

void Condition::add(const Condition& other) {
  sql = fmt::format("({}) AND ({})", sql, other.sql);
  values.insert(values.end(), other.values.begin(), other.values.end());
}

std::optional<Condition> trials_with(const std::string& name, const std::string& value) {
  if (name == "host" || name == "experiment" || name == "kernel" || name == "variant") {
    return Condition{name + " = ?", {value}};
  }
  if (name != "device") return std::nullopt;
  if (value == "gpu") return Condition{"device != 'cpu'"};
  if (value == "cpu" || value.starts_with("cuda:")) return Condition{"device = ?", {value}};
  return Condition{"instr(lower(device_name), lower(?)) OR instr(device_uuid, ?) = 1",
                   {value, value}};
}

Selection select_trials(const Connection& database, const std::string& selector) {
  const Selector reader(database);
  Selection selection = reader.narrow({all_campaigns(database)}, selector);
  selection.trials.add(in_campaigns(selection.campaign_ids));
  return selection;
}

TextList latest_of_each(const Selection& selection) {
  std::set<std::string> latest;
  for (const TextList& side : sides_of(selection)) latest.insert(side.back());
  TextList ids = selection.campaign_ids;
  std::erase_if(ids, [&](const std::string& id) { return !latest.contains(id); });
  return ids;
}

std::string find_campaign(const Connection& database, const std::string& selector) {
  return select_trials(database, selector).campaign_ids.back();
}

TextList all_campaigns(const Connection& database) {
  return database.texts(
      "SELECT id FROM campaign c "
      "ORDER BY (SELECT max(started_at) FROM invocation WHERE campaign = c.key), key");
}

bool is_campaign(const Connection& database, const std::string& prefix) {
  return !ids_starting(database, "campaign", prefix).empty();
}

bool is_trial(const Connection& database, const std::string& prefix) {
  return !ids_starting(database, "trial", prefix).empty();
}

std::string find_trial(const Connection& database, const std::string& prefix) {
  const TextList ids = ids_starting(database, "trial", prefix);
  if (ids.empty()) {
    throw UsageError(
        fmt::format("no trial in {} has an id that starts with '{}'; the view "
                    "`results` lists them",
                    database.path(), prefix));
  }
  if (ids.size() > 1) {
    throw UsageError(fmt::format("several trials start with '{}' ({}); give more digits", prefix,
                                 join(ids, ", ")));
  }
  return ids.front();
}

TrialRecipe recipe_of(const Connection& database, const std::string& id_prefix) {
  const std::string trial_id = find_trial(database, id_prefix);
  Statement row = database.prepare(
      "SELECT c.experiment, i.directory, i.measure, t.kernel, t.variant, t.params, t.recipe, "
      "t.device, t.device_name, t.grid_asked, t.threads, t.status, "
      "(SELECT total_ms FROM results WHERE trial_id = t.id), t.plugin_path FROM trial t "
      "JOIN campaign c ON c.key = t.campaign JOIN invocation i ON i.key = t.invocation WHERE t.id "
      "= ?",
      {trial_id});
  row.step();
  return {.id = trial_id,
          .experiment = row.text(0),
          .directory = row.text(1),
          .measure_json = row.text(2),
          .kernel = row.text(3),
          .variant = row.text(4),
          .params_json = row.text(5),
          .recipe_json = row.text(6),
          .device = row.text(7),
          .device_name = row.text(8),
          .grid_asked = row.text(9),
          .threads = row.integer(10),
          .verdict = row.text(11) + (row.is_null(12) ? "" : ", " + format_time(row.real(12))),
          .plugin_path = row.text(13)};
}

}  // namespace ksweep
