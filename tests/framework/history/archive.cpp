#include "archive.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "plan/identity.hpp"
#include "store/database.hpp"
#include "store/recorder.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep::test {

TrialRecord timed(double ms, const std::string& variant, std::int64_t n) {
  const std::string params = to_json(Values{{"n", n}});
  TrialRecord trial{.kernel = "k",
                    .variant = variant,
                    .problem_id = hash_of({params}),
                    .question_id = hash_of({params}),
                    .question_json = params,
                    .params_json = params,
                    .device = {"cuda:0", 0, "Model A", "GPU-a0"},
                    .launch = {.block = {256, 1, 1}},
                    .findings = {.timer = Timer::gated},
                    .plugin = {"k.so", "hash1"}};
  for (unsigned i = 0; i < 15; ++i)
    trial.samples.push_back({ms * (1 + 1e-4 * (i % 5 - 2.0)), i / 5});
  return trial;
}

TrialRecord failed(Status status, const std::string& variant) {
  TrialRecord trial = timed(1, variant);
  trial.samples.clear();
  trial.outcome = {status, "the reason"};
  return trial;
}

TrialRecord on_cpu(TrialRecord trial, unsigned threads) {
  trial.device = {"cpu", -1, "A CPU"};
  trial.launch = {};
  trial.threads = threads;
  trial.findings.timer = Timer::wall;
  return trial;
}

TrialRecord disturbed(TrialRecord trial) {
  trial.findings.is_disturbed = true;
  return trial;
}

void Archive::add(const std::string& id, Trials trials, const Values& tags) {
  for (TrialRecord& trial : trials) {
    ++clock_;
    if (trial.id.empty()) trial.id = fmt::format("7{:015}", clock_);
    if (trial.slot.empty()) trial.slot = trial.id;
    trial.contest = contest_of(trial);
    trial.series = series_of(trial);
    trial.started_at = fmt::format("2026-01-01T{:02}:{:02}:00.000Z", clock_ / 60, clock_ % 60);
  }
  Recorder recorder(open_for_writing(database()), {id, "nightly", "", to_json(tags), shards},
                    invocation);
  recorder.store(trials);
  recorder.finish(0);
}

std::vector<Record> Archive::rows(Arguments arguments) const {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Finished finished = ksweep(arguments);
  if (finished.status != 0) throw std::runtime_error(finished.err);
  std::vector<Record> rows;
  for (const Record& cell : query(fmt::format(
           "SELECT r.key AS r, c.key, c.value FROM json_each('{}') r, json_each(r.value) c",
           join(split(finished.out, '\''), "''")))) {
    rows.resize(std::stoul(cell.at("r")) + 1);
    const std::string& value = cell.at("value");
    rows.back()[cell.at("key")] = value.ends_with(".0") ? value.substr(0, value.size() - 2) : value;
  }
  return rows;
}

Arguments Archive::cells(const std::string& column, const Arguments& arguments) const {
  Arguments cells;
  for (const Record& row : rows(arguments)) cells.push_back(row.at(column));
  return cells;
}

Pair::Pair(const Trials& before, const Trials& after) {
  add("a1", before);
  add("b1", after);
}

std::vector<Record> Pair::compared(Arguments options) const {
  options.insert(options.begin(), {"compare", "a1", "b1"});
  return rows(options);
}

std::string Pair::only(const std::string& column, const Arguments& options) const {
  const std::vector<Record> all = compared(options);
  if (all.size() != 1) throw std::runtime_error(plural(all.size(), "comparison"));
  return all.front().at(column);
}

Finished Pair::gate(Arguments options) const {
  options.insert(options.begin(), {"compare", "a1", "b1", "--fail-on-regression"});
  return ksweep(options);
}

}  // namespace ksweep::test
