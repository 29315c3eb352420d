#include <fmt/core.h>

#include <algorithm>

#include "cli/campaign_choice.hpp"
#include "cli/common.hpp"
#include "core/errors.hpp"
#include "core/json.hpp"
#include "report/details.hpp"
#include "report/export.hpp"
#include "report/ranking_columns.hpp"
#include "report/ranking_text.hpp"
#include "report/trial_cells.hpp"
#include "store/database.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t default_rows = 40;
constexpr std::size_t to_the_minute = std::string_view("2026-03-08T12:00").size();

struct Subject {
  TextList campaign_ids;
  Condition trials;
  std::string trial_id;  // empty unless it is one trial
};

Subject trial_subject(const Connection& database, const std::string& prefix) {
  const std::string id = find_trial(database, prefix);
  return {database.texts("SELECT campaign_id FROM results WHERE trial_id = ?", {id}),
          {"trial_id = ?", {id}},
          id};
}

// A tag such as "1" wins over the trials whose ids happen to start with it.
Subject find_subject(const Connection& database, const Arguments& arguments) {
  const std::string text = arguments.operands.empty() ? "latest" : arguments.operands[0];
  const bool may_be_trial = is_trial(database, text);
  Selection selection;
  try {
    selection = select_trials(database, text);
  } catch (const UsageError&) {
    if (!may_be_trial || is_campaign(database, text)) throw;
    return trial_subject(database, text);
  }
  const std::string id = selection.campaign_ids.back();
  if (may_be_trial && id.starts_with(text)) {
    throw UsageError(fmt::format(
        "both a trial and the campaign {} start with '{}'; give more digits", id, text));
  }
  const TextList ids = chosen_campaigns(selection, arguments);
  selection.trials.add(current_trials_of(ids));
  return {ids, selection.trials};
}

void list_campaigns(const Connection& database, const Arguments& arguments, Format format) {
  TextList ids = arguments.operands.empty()
                     ? all_campaigns(database)
                     : select_trials(database, arguments.operands[0]).campaign_ids;
  const std::size_t top =
      count_option(arguments, "top", format == Format::table ? default_rows : 0);
  const std::size_t hidden = top != 0 && ids.size() > top ? ids.size() - top : 0;
  Statement row = database.prepare(R"sql(
    SELECT c.campaign_id, c.experiment, c.tags, c.started_at, c.finished_at, c.trials, r.*
    FROM campaigns c,
      (SELECT count(*) FILTER (WHERE status = 'ok') AS ok,
         count(*) FILTER (WHERE status NOT IN ('ok', 'unverified', 'skipped', 'pruned')) AS failed,
         group_concat(DISTINCT substr(git_commit, 1, 8) || iif(uncommitted, ?2, '')) AS commits,
         group_concat(DISTINCT device_name) AS devices
       FROM results WHERE campaign_id = ?1 AND NOT superseded) r
    WHERE c.campaign_id = ?1)sql");
  TextList columns = row.column_names();
  columns.emplace_back("incomplete");
  TableWriter table(stdout, format, columns);
  table.hide_empty_columns();
  table.fit({.optional = {"started_at", "commits", "trials", "devices", "finished_at"},
             .note = "incomplete"});
  for (std::size_t i = hidden; i < ids.size(); ++i) {
    row.run({ids[i], std::string(dirty_suffix)});
    Row cells = row.row();
    if (is_for_people(format)) {
      cells[2] = to_text(values_from_json(row.text(2)));
      for (const int moment : {3, 4}) cells[moment] = row.text(moment).substr(0, to_the_minute);
    }
    cells.push_back(or_null(gaps_in(database, ids[i])));
    table.add(cells);
  }
  table.finish();
  std::fflush(stdout);
  if (hidden > 0)
    tell(fmt::format("{} left out; --top 0 shows all", plural(hidden, "older campaign")));
}

void print_experiment(const Connection& database, const Subject& subject) {
  const TextList texts = database.texts(
      fmt::format("SELECT experiment_text FROM provenance WHERE trial_id = (SELECT trial_id FROM "
                  "results WHERE {} ORDER BY started_at DESC LIMIT 1)",
                  subject.trials.sql),
      subject.trials.values);
  if (texts.empty() || texts.front().empty()) {
    throw UsageError(
        fmt::format("no experiment file is stored for {0}; `ksweep show {0}` gives its command",
                    subject.trial_id.empty() ? subject.campaign_ids.back() : subject.trial_id));
  }
  fmt::print("{}", texts.front());
}

void tell_gaps(const Connection& database, const Subject& subject) {
  for (const std::string& id : subject.campaign_ids) {
    const std::string gaps = subject.trial_id.empty() ? gaps_in(database, id) : "";
    if (!gaps.empty()) tell(fmt::format("campaign {} is incomplete: {}", id, gaps));
  }
}

void print_standings(const Connection& database, const Subject& subject, const Arguments& arguments,
                     Format format) {
  const std::size_t top = count_option(arguments, "top", default_rows);
  const TextList columns = split_words(arguments.one("columns").value_or(""), ",");
  require_columns(columns);
  // A trial's place and speed-up need its rivals.
  const Condition trials =
      subject.trial_id.empty()
          ? subject.trials
          : Condition{"question_id = (SELECT question_id FROM results WHERE trial_id = ?)",
                      {subject.trial_id}};
  const Standings standings = read_standings(database, subject.campaign_ids, trials,
                                             arguments.one("baseline").value_or(""));
  if (!columns.empty() && std::ranges::all_of(standings.rankings, [&](const Ranking& ranking) {
        return tabulate(ranking, top, columns).headings.empty();
      })) {
    throw UsageError(
        fmt::format("these trials have nothing under --columns {}; add one such as variant",
                    join(columns, ",")));
  }
  if (format != Format::table) {
    print_captioned_rankings(stdout, standings, format, top, columns);
    return tell_gaps(database, subject);
  }
  for (const std::string& id : subject.campaign_ids)
    print_campaign(stdout, database, id, count_statuses(standings.rankings, id));
  print_rankings(stdout, standings.rankings, top, columns);
}

int show(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Connection database = open_for_reading(database_path(arguments));
  const bool shapes_ranking = arguments.has("columns") || arguments.has("baseline");
  if (shapes_ranking &&
      (!is_for_people(format) || arguments.has("list") || arguments.has("experiment"))) {
    throw UsageError(
        "--columns and --baseline shape a ranking; use --format table, markdown or latex, without "
        "--list or --experiment");
  }
  if (arguments.has("list")) {
    list_campaigns(database, arguments, format);
    return exit_ok;
  }
  const Subject subject = find_subject(database, arguments);
  if (arguments.has("experiment")) {
    print_experiment(database, subject);
  } else if (!is_for_people(format)) {
    export_rows(stdout, format, database, {.trials = subject.trials, .with_provenance = true});
    tell_gaps(database, subject);
  } else if (format == Format::table && !subject.trial_id.empty() && !shapes_ranking) {
    print_trial(stdout, database, subject.trial_id);
  } else {
    print_standings(database, subject, arguments, format);
  }
  return exit_ok;
}

}  // namespace

Command show_command() {
  return {
      .name = "show",
      .operands = "[CAMPAIGN | TRIAL]",
      .summary =
          "Show a campaign's rankings or one trial, or list the campaigns.\nGive the start of an "
          "id, or a tag or anything else that `compare` takes; the default is latest. A+B ranks "
          "two campaigns together.",
      .examples = R"(ksweep show
ksweep show --list
ksweep show 3fa85f64
ksweep show before+after --format markdown
ksweep show --format latex --baseline gms --columns variant,block,time,speed-up
ksweep show note=baseline --experiment > baseline.toml)",
      .options = {{"list,l", nullptr, "list the campaigns, or those that match"},
                  {"experiment", nullptr, "print the experiment file as it was then"},
                  {"top", "N", "rows for each problem, or of the list (40; 0 for all)"},
                  all_campaigns_option,
                  baseline_option,
                  {"columns", "NAMES", "the ranking's columns, as in variant,block,time,speed-up"},
                  format_option},
      .most_operands = 1,
      .run = show};
}

}  // namespace ksweep
