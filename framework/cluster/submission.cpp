#include "cluster/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "support/files.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 40;

template <class Type>
Type member(const Values& values, const char* name) {
  const auto found = values.find(name);
  const Type* value = found != values.end() ? std::get_if<Type>(&found->second) : nullptr;
  return value != nullptr ? *value : Type{};
}

std::size_t count_in(const Values& values, const char* name) {
  return std::max<std::int64_t>(member<std::int64_t>(values, name), 0);
}

Value count(std::size_t number) { return static_cast<std::int64_t>(number); }

Values inputs_of(const Submission& submission, const Plan& plan) {
  Values inputs;
  for (const SweepSpace& space : plan.spaces) {
    // A container may show the same plugin at another path.
    const Offer& offer = space.offer();
    const std::string plugin = fs::path(offer.plugin->path).filename();
    inputs[fmt::format("the plugin {} for {}", plugin, offer.kernel->name)] = offer.plugin->hash;
  }
  for (const auto& [file, hash] : plan.files()) {
    if (file != submission.original && file != submission.frozen_file())
      inputs["the input " + file] = hash;
  }
  return inputs;
}

void require_same_sources(const Submission& submission, const Plan& plan) {
  const Values then = values_from_json(read_file(submission.sources_file()).value_or(""));
  for (const auto& [problem, hash] : values_from_json(sources_text(plan))) {
    if (!then.contains(problem) || then.at(problem) == hash) continue;
    throw UsageError(fmt::format(
        "a header, a program or another file of {} has changed since this campaign's first job, so "
        "this shard would not fit the others; restore it and resubmit, or submit anew",
        problem));
  }
}

}  // namespace

std::string Submission::shard_job_name() const {
  std::string name = experiment.substr(0, longest_name);
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, '_');
  return name + "-" + id.substr(0, 8);
}

std::string Submission::frozen_file() const {
  return folder / "frozen" / fs::path(original).filename();
}

std::string Submission::shard_file(std::size_t shard, const char* kind) const {
  return folder / fmt::format("shard-{}.{}", shard, kind);
}

std::string record_text(const Submission& submission) {
  for (const std::string& path : {submission.database, submission.original}) {
    if (to_text(values_from_json(to_json(Values{{"path", path}})).at("path")) == path) continue;
    throw UsageError(fmt::format("the path {} is not UTF-8; rename it", path));
  }
  TextList cpu_shards;
  for (const std::size_t shard : submission.cpu_shards) cpu_shards.push_back(std::to_string(shard));
  return to_json(Values{{"id", submission.id},
                        {"experiment", submission.experiment},
                        {"submitted_at", submission.submitted_at},
                        {"database", submission.database},
                        {"original", submission.original},
                        {"git_commit", submission.git_commit},
                        {"git_dirty", submission.git_dirty},
                        {"needs_gpu", submission.needs_gpu},
                        {"gpus", count(submission.gpus)},
                        {"shards", count(submission.shards)},
                        {"cpu_shards", cpu_shards},
                        {"max_running", count(submission.max_running)},
                        {"trials", count(submission.trials)},
                        {"shard_logs", submission.shard_logs}}) +
         "\n";
}

Submission read_submission(const fs::path& folder) {
  const std::string file = Submission{.folder = folder}.record_file();
  const Values record = values_from_json(read_file(file).value_or(""));
  Submission submission{.folder = fs::weakly_canonical(fs::absolute(folder)),
                        .id = member<std::string>(record, "id"),
                        .experiment = member<std::string>(record, "experiment"),
                        .submitted_at = member<std::string>(record, "submitted_at"),
                        .database = member<std::string>(record, "database"),
                        .original = member<std::string>(record, "original"),
                        .git_commit = member<std::string>(record, "git_commit"),
                        .git_dirty = member<bool>(record, "git_dirty"),
                        .needs_gpu = member<bool>(record, "needs_gpu"),
                        .gpus = count_in(record, "gpus"),
                        .shards = count_in(record, "shards"),
                        .max_running = count_in(record, "max_running"),
                        .trials = count_in(record, "trials"),
                        .shard_logs = member<TextList>(record, "shard_logs")};
  for (const std::string& shard : member<TextList>(record, "cpu_shards")) {
    if (const auto number = to_integer(shard)) submission.cpu_shards.insert(*number);
  }
  if (!submission.id.empty() && submission.shards > 0) return submission;
  throw UsageError(fmt::format(
      "{} is missing or damaged; `ksweep merge` can still read the shards' databases", file));
}

fs::path submissions_folder(const std::string& database) {
  return fs::weakly_canonical(fs::absolute(database).parent_path()) / "jobs";
}

std::vector<Submission> submissions_of(const std::string& database) {
  std::vector<Submission> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(submissions_folder(database), absent)) {
    const Values record =
        values_from_json(read_file(Submission{entry.path()}.record_file()).value_or(""));
    const fs::path target = member<std::string>(record, "database");
    if (target.filename() == fs::path(database).filename()) {
      found.push_back(read_submission(entry.path()));
    }
  }
  std::ranges::sort(found, {}, &Submission::submitted_at);
  return found;
}

std::string progress_text(const ShardProgress& progress) {
  return to_json(Values{{"planned", count(progress.planned)},
                        {"stored", count(progress.stored)},
                        {"failed", count(progress.failed)},
                        {"seconds", progress.seconds},
                        {"job", progress.job},
                        {"node", progress.node}}) +
         "\n";
}

std::optional<ShardProgress> read_progress(const Submission& submission, std::size_t shard) {
  const Values saved =
      values_from_json(read_file(submission.shard_file(shard, "progress")).value_or(""));
  if (saved.empty()) return std::nullopt;
  return ShardProgress{count_in(saved, "planned"),        count_in(saved, "stored"),
                       count_in(saved, "failed"),         member<double>(saved, "seconds"),
                       member<std::string>(saved, "job"), member<std::string>(saved, "node")};
}

std::string inputs_text(const Submission& submission, const Plan& plan) {
  return to_json(inputs_of(submission, plan)) + "\n";
}

std::string sources_text(const Plan& plan) {
  Values sources;
  for (const Problem& problem : plan.problems()) {
    if (problem.files_hash.empty()) continue;
    sources[problem.kernel->name + " " + to_json(problem.params)] = problem.files_hash;
  }
  return to_json(sources) + "\n";
}

void require_same_inputs(const Submission& submission, const Plan& plan) {
  const Values then = values_from_json(read_file(submission.inputs_file()).value_or(""));
  const Values now = values_from_json(inputs_text(submission, plan));
  const auto [old, current] = std::ranges::mismatch(then, now);
  if (old == then.end() && current == now.end()) return require_same_sources(submission, plan);
  const bool is_new = current != now.end() && !then.contains(current->first);
  throw UsageError(fmt::format(
      "{} {}, so this shard would not fit the others; restore it and resubmit, or submit anew",
      is_new ? current->first : old->first,
      is_new                     ? "is new to this campaign"
      : now.contains(old->first) ? "has changed since this campaign began"
                                 : "is not found here"));
}

}  // namespace ksweep
