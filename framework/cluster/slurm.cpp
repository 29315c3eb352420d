#include "cluster/slurm.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cluster/environment.hpp"
#include "core/numbers.hpp"
#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// The lines of its output and its messages.
TextList ask_slurm(const TextList& command) {
  require_program(command[0]);
  const Captured answer = capture(command, Errors::captured);
  TextList lines = split(trim(answer.output), '\n');
  if (answer.status == 0) return lines;
  throw UsageError(trim(answer.output).empty()
                       ? fmt::format("{} ended with status {}", command[0], answer.status)
                       : fmt::format("Slurm refused: {}", join(lines, "; ")));
}

// With --parsable the answer is ID or ID;CLUSTER, but sites add notices around it.
std::string submit(const TextList& command) {
  forget_allocation();
  forget_overrides(read_file(command.back()).value_or(""));
  const TextList lines = ask_slurm(command);
  for (const std::string& line : lines) {
    std::string id = split(line, ';').front();
    if (id.starts_with("Submitted batch job ")) id = split(id, ' ')[3];
    if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos) return id;
  }
  throw NoJobId(
      fmt::format("sbatch gave no job id, so see squeue; it said: {}", join(lines, "; ")));
}

std::optional<std::int64_t> max_array_size() {
  for (const std::string& line : split(capture({"scontrol", "show", "config"}).output, '\n')) {
    if (line.starts_with("MaxArraySize"))
      return to_integer(std::string(trim(split(line, '=').back())));
  }
  return std::nullopt;
}

// 0 outside a job.
std::int64_t slurm_count(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr
             ? std::clamp<std::int64_t>(to_integer(std::string(text)).value_or(0), 0, 1 << 24)
             : 0;
}

TextList sbatch_options(const Submission& submission, const std::string& name) {
  return {"sbatch", "--parsable", "--job-name=" + name, "--chdir=" + submission.folder.string()};
}

std::string log_option(const Submission& submission, const char* pattern) {
  if (!slurm_can_log_in(submission.folder)) return "--output=/dev/null";
  return fmt::format("--output={}/{}", literal_pattern(submission.folder), pattern);
}

}  // namespace

std::string literal_pattern(const std::string& path) { return join(split(path, '%'), "%%"); }

std::optional<std::string> literal_path(const std::string& pattern, const std::string& job_name) {
  const passwd* user = getpwuid(getuid());
  const auto meaning_of = [&](char code) -> std::string {
    if (code == 'u' && user != nullptr) return user->pw_name;
    return code == 'x' ? job_name : code == '%' ? "%" : "";
  };
  std::string path;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string part = pattern[i] == '%' ? meaning_of(pattern[++i]) : pattern.substr(i, 1);
    if (part.empty()) return std::nullopt;
    path += part;
  }
  return path;
}

bool slurm_can_log_in(const std::string& folder) { return folder.find('\\') == std::string::npos; }

std::string as_ranges(const std::vector<std::size_t>& numbers) {
  TextList ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return join(ranges, ",");
}

TextList shards_command(const Submission& submission, const std::vector<std::size_t>& shards) {
  TextList command = sbatch_options(submission, submission.shard_job_name());
  command.push_back("--array=" + as_ranges(shards));
  if (submission.max_running != 0) command.back() += fmt::format("%{}", submission.max_running);
  const TextList& logs = submission.shard_logs;
  if (logs.empty() || !logs.front().starts_with("--output")) {
    command.push_back(log_option(submission, "shard-%a.log"));
  }
  command.insert(command.end(), logs.begin(), logs.end());
  command.push_back(submission.folder / "shard.sh");
  return command;
}

TextList merge_options(const Submission& submission) {
  TextList command = sbatch_options(submission, submission.merge_job_name());
  command.push_back(log_option(submission, "merge.log"));
  return command;
}

void keep_to_allocation(Machine& machine) {
  const std::int64_t nodes = machine.nodes;
  const std::int64_t tasks = std::max<std::int64_t>(slurm_count("SLURM_NTASKS"), 1);
  // What was asked for is the same on every node; what was given may be rounded up.
  const std::int64_t asked = slurm_count("SLURM_CPUS_PER_TASK") * ((tasks + nodes - 1) / nodes);
  const std::int64_t cpus = asked > 0 ? asked : slurm_count("SLURM_CPUS_ON_NODE");
  if (cpus > 0 && cpus < machine.cpu.processors) machine.cpu.processors = cpus;
}

bool has_slurm() { return find_program("squeue").has_value(); }

void require_program(const std::string& name) {
  if (find_program(name)) return;
  throw UsageError(fmt::format(
      "{} is not on the PATH; use a login node of the cluster, perhaps after `module load slurm`",
      name));
}

std::string submit_shards(const Submission& submission, const std::vector<std::size_t>& shards) {
  try {
    return submit(shards_command(submission, shards));
  } catch (const UsageError& error) {
    const auto most =
        std::strstr(error.what(), "array") != nullptr ? max_array_size() : std::nullopt;
    if (!most || *most > static_cast<std::int64_t>(shards.back())) throw;
    throw UsageError(
        fmt::format("{}. This cluster's MaxArraySize allows at most {}; lower --shards",
                    error.what(), plural(*most, "shard")));
  }
}

std::string submit_merge(const Submission& submission, const TextList& arrays) {
  // What the profile sets for the shards and leaves out for the merge stays out.
  forget_overrides(read_file(submission.folder / "shard.sh").value_or(""));
  TextList command = merge_options(submission);
  if (!arrays.empty()) command.push_back("--dependency=afterany:" + join(arrays, ":"));
  command.push_back(submission.folder / "merge.sh");
  return submit(command);
}

std::vector<QueuedJob> queued_jobs(const Submission* of) {
  forget_variables("SQUEUE_");
  TextList command{"squeue", "--noheader", "--all", "--array", "--format=%F|%K|%T|%R|%j|%U"};
  if (of != nullptr) {
    command.push_back(fmt::format("--name={},{}", of->shard_job_name(), of->merge_job_name()));
  }
  std::vector<QueuedJob> jobs;
  for (const std::string& line : ask_slurm(command)) {
    const TextList fields = split(line, '|');
    if (fields.size() != 6) continue;
    jobs.push_back({fields[0], to_integer(fields[1]), fields[2], fields[3], fields[4],
                    fields[5] == std::to_string(getuid())});
  }
  return jobs;
}

void cancel_jobs(const TextList& ids) {
  if (ids.empty()) return;
  forget_variables("SCANCEL_");
  TextList command{"scancel"};
  command.insert(command.end(), ids.begin(), ids.end());
  ask_slurm(command);
}

}  // namespace ksweep
