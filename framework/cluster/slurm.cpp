#include "cluster/slurm.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>

#include "cluster/environment.hpp"
#include "core/numbers.hpp"
#include "store/output_file.hpp"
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

// Nothing until sbatch has answered.
std::optional<std::string> cluster_of(const Submission& submission) {
  const std::optional<std::string> text = read_file(submission.cluster_file());
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

// A job's id means nothing on another cluster, so the user's choice of today does not count.
TextList for_cluster(const std::optional<std::string>& cluster, TextList command) {
  if (!cluster) return command;
  for (const char* name : {"SLURM_CLUSTERS", "SBATCH_CLUSTERS"}) unsetenv(name);
  if (!cluster->empty()) command.insert(command.begin() + 1, "--clusters=" + *cluster);
  return command;
}

struct JobId {
  std::string number;
  std::string cluster;
};

// With --parsable the answer is ID or ID;CLUSTER, but sites add notices around it, and a wrapper
// may give the long form.
std::optional<JobId> job_id_in(const std::string& line) {
  TextList parts = split(trim(line), ';');
  if (const TextList words = split_words(line);
      line.starts_with("Submitted batch job ") && words.size() > 3) {
    parts = {words[3], words.size() == 7 && words[5] == "cluster" ? words[6] : ""};
  }
  parts.resize(2);
  const bool is_number =
      !parts[0].empty() && parts[0].find_first_not_of("0123456789") == std::string::npos;
  return is_number ? std::optional(JobId{parts[0], parts[1]}) : std::nullopt;
}

std::string submit(const Submission& submission, TextList command, const TextList& earlier) {
  forget_allocation();
  // What the profile sets for the shards and leaves out for another job stays out.
  for (const std::string& script : {submission.shard_script(), command.back()}) {
    forget_overrides(read_file(script).value_or(""));
  }
  if (!earlier.empty()) {
    command.insert(command.end() - 1, "--dependency=afterany:" + join(earlier, ":"));
  }
  const std::optional<std::string> cluster = cluster_of(submission);
  const TextList lines = ask_slurm(for_cluster(cluster, command));
  for (const std::string& line : lines) {
    const std::optional<JobId> id = job_id_in(line);
    if (!id) continue;
    if (!cluster) OutputFile(submission.cluster_file()).write(id->cluster + "\n");
    return id->number;
  }
  throw NoJobId(
      fmt::format("sbatch gave no job id, so see squeue; it said: {}", join(lines, "; ")));
}

std::optional<std::int64_t> max_array_size(const Submission& submission) {
  const TextList command = for_cluster(cluster_of(submission), {"scontrol", "show", "config"});
  for (const std::string& line : split(capture(command).output, '\n')) {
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

TextList array_command(const Submission& submission, const JobArray& array) {
  TextList command = sbatch_options(submission, submission.shard_job_name());
  command.push_back("--array=" + as_ranges(array.shards));
  if (submission.max_running != 0) command.back() += fmt::format("%{}", submission.max_running);
  const TextList& logs = submission.shard_logs;
  if (logs.empty() || !logs.front().starts_with("--output")) {
    command.push_back(log_option(submission, "shard-%a.log"));
  }
  command.insert(command.end(), logs.begin(), logs.end());
  command.push_back(array.is_without_gpus ? submission.cpu_shard_script()
                                          : submission.shard_script());
  return command;
}

TextList merge_command(const Submission& submission) {
  TextList command = sbatch_options(submission, submission.merge_job_name());
  command.push_back(log_option(submission, "merge.log"));
  command.push_back(submission.merge_script());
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

std::string submit_array(const Submission& submission, const JobArray& array,
                         const TextList& earlier) {
  try {
    return submit(submission, array_command(submission, array), earlier);
  } catch (const UsageError& error) {
    const auto most =
        std::strstr(error.what(), "array") != nullptr ? max_array_size(submission) : std::nullopt;
    if (!most || *most > static_cast<std::int64_t>(array.shards.back())) throw;
    throw UsageError(
        fmt::format("{}. This cluster's MaxArraySize allows at most {}; lower --shards",
                    error.what(), plural(*most, "shard")));
  }
}

std::string submit_merge(const Submission& submission, const TextList& earlier) {
  return submit(submission, merge_command(submission), earlier);
}

std::vector<QueuedJob> queued_jobs(std::span<const Submission> submissions) {
  forget_variables("SQUEUE_");
  TextList command{"squeue", "--noheader", "--all", "--array", "--format=%F|%K|%T|%R|%j|%U"};
  if (submissions.size() == 1) {
    command.push_back(fmt::format("--name={},{}", submissions[0].shard_job_name(),
                                  submissions[0].merge_job_name()));
  }
  std::set<std::optional<std::string>> clusters;
  for (const Submission& submission : submissions) clusters.insert(cluster_of(submission));
  std::vector<QueuedJob> jobs;
  for (const std::optional<std::string>& cluster : clusters) {
    for (const std::string& line : ask_slurm(for_cluster(cluster, command))) {
      const TextList fields = split(line, '|');
      if (fields.size() != 6) continue;
      jobs.push_back({fields[0], to_integer(fields[1]), fields[2], fields[3], fields[4],
                      fields[5] == std::to_string(getuid())});
    }
  }
  return jobs;
}

void cancel_jobs(const Submission& submission, const TextList& ids) {
  if (ids.empty()) return;
  forget_variables("SCANCEL_");
  TextList command = for_cluster(cluster_of(submission), {"scancel"});
  command.insert(command.end(), ids.begin(), ids.end());
  ask_slurm(command);
}

}  // namespace ksweep
