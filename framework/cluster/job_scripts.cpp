#include "cluster/job_scripts.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "cluster/arrays.hpp"
#include "cluster/container.hpp"
#include "cluster/environment.hpp"
#include "cluster/shell.hpp"
#include "cluster/slurm.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::string_view shard_form = R"sh(#!/bin/bash
# One shard of the campaign @ID@. `ksweep jobs --resubmit` uses shard.sh as it finds it.
@DIRECTIVES@#SBATCH --signal=B:USR1@@SAVE_SECONDS@

folder=@FOLDER@
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array}
@LOG@echo "shard $shard: job $SLURM_JOB_ID starts on $SLURMD_NODENAME at $(date)"

# USR1 warns of the time limit. TERM comes with preemption, and with scancel.
signal='' child=''
stop() {
  signal=$1
  if [[ -n $child ]]; then kill -TERM "$child" 2>/dev/null; fi
}
trap 'stop USR1' USR1
trap 'stop TERM' TERM

@FIRST_SETTINGS@# Only the GPUs that Slurm gave, whatever the modules set. Unset, it would mean all of them.
given_gpus=${CUDA_VISIBLE_DEVICES:-}
@SOFTWARE@export CUDA_VISIBLE_DEVICES=$given_gpus
unset SLURM_CLUSTERS # what this job asks of Slurm, it asks of its own cluster
@VARIABLES@
@COMMAND@
options=(
  @FROZEN@ --submission "$folder"
  --shard "$shard/@SHARDS@" --db "$folder/shard-$shard.db" --resume
@OPTIONS@)

# One job at a time. Any other status means that the file system has no locks.
exec 9>>"$folder/shard-$shard.lock"
flock --nonblock --conflict-exit-code 99 9 2>/dev/null
if (($? == 99)); then
  echo "shard $shard: another job is running this shard, so job $SLURM_JOB_ID leaves it alone" >&2
  exit 2
fi

# In the background, since bash runs a trap only while it is in `wait`.
"${ksweep[@]}" run "${options[@]}" 9>&- &
child=$!
if [[ -n $signal ]]; then stop "$signal"; fi
while true; do
  wait "$child"
  status=$?
  kill -0 "$child" 2>/dev/null || break
done
exec 9>&-

# A trial that failed is a result, and no fault of the job.
if [[ -e $folder/shard-$shard.done ]]; then exit 0; fi
if [[ -z $signal ]] && ((status != 143)); then exit "$status"; fi
@REQUEUE@exit "$status"
)sh";

constexpr std::string_view requeue_form = R"sh(
# Runs one of Slurm's commands as the job found them, and again if the controller is busy.
slurm() (
  later_path=$PATH
  eval "$first_settings"
  PATH+=:$later_path
  unset "${!SQUEUE_@}" "${!SCONTROL_@}"
  for pause in 0 1 2; do
    sleep "$pause"
    "$@" && exit
  done
  exit 1
)

# A job that is no longer running was cancelled, or Slurm requeues it by itself. If Slurm does not
# say, USR1 with no TERM after it shows that it still runs.
job=${SLURM_ARRAY_JOB_ID}_$shard
state=$(slurm squeue --noheader --all --jobs="$job" --format=%T)
if [[ $state != RUNNING && (-n $state || $signal != USR1) ]]; then
  echo "shard $shard: saved; not requeuing job $job, which is ${state:-not shown by squeue}" >&2
  exit "$status"
fi

# ksweep removes this file whenever it stores a trial.
echo "$job" >>"$folder/shard-$shard.requeues"
if (($(wc -l <"$folder/shard-$shard.requeues") > 3)); then
  echo "shard $shard: stopped again and again with no trial stored; raise --time in shard.sh" >&2
  exit "$status"
fi
echo "shard $shard: saved; requeuing job $job"
signal=''
if ! slurm scontrol requeue "$job" && [[ -z $signal ]]; then
  echo "shard $shard: scontrol did not requeue job $job; go on with ksweep jobs --resubmit" >&2
fi
)sh";

constexpr std::string_view no_requeue_form =
    R"sh(echo "shard $shard: saved; with --no-requeue, go on with ksweep jobs --resubmit" >&2
)sh";

constexpr std::string_view first_settings_form =
    R"sh(# The modules may take away what Slurm's commands need.
first_settings=$(declare -p PATH LD_LIBRARY_PATH SLURM_CONF 2>/dev/null)
)sh";

constexpr std::string_view merge_form = R"sh(#!/bin/bash
# Merges what the shards of the campaign @ID@ have stored, even if some have failed.
@DIRECTIVES@
folder=@FOLDER@
@LOG@@SOFTWARE@@VARIABLES@
@COMMAND@
exec "${ksweep[@]}" jobs "$folder" --merge
)sh";

constexpr std::string_view container_form =
    R"sh(runtime=$(command -v apptainer || command -v singularity) || {
  echo "neither apptainer nor singularity is on the PATH; add its module to the profile" >&2
  exit 2
}
ksweep=(
  "$runtime" exec @NV@--pwd "$PWD"
@OPTIONS@  env
)
# These are passed by hand, since --cleanenv would drop them.
for name in CUDA_VISIBLE_DEVICES LOADEDMODULES SLURMD_NODENAME SLURM_CLUSTER_NAME SLURM_NTASKS \
  SLURM_RESTART_COUNT "${!SLURM_JOB_@}" "${!SLURM_ARRAY_@}" "${!SLURM_CPUS_@}" \
  SLURM_GPUS_ON_NODE "${!SLURM_MEM_@}" "${!KSWEEP_@}" "${!OMP_@}"@NAMES@; do
  if [[ -n ${!name+set} ]]; then ksweep+=("$name=${!name}"); fi
done
@LIBRARIES@ksweep+=(@PROGRAM@)
)sh";

constexpr std::string_view libraries_form =
    R"sh(# The image has no ksweep, so the host's is bound in, with its libraries.
# shellcheck disable=SC2016
ksweep+=(sh -c 'export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$0"; exec "$@"' @FOLDER@)
)sh";

constexpr std::string_view submission_form = R"sh(#!/bin/bash
# What `ksweep submit` would do. Edit this as you like, and run it with bash.
set -e
folder=@FOLDER@
mkdir -p "${folder%/*}"
if ! mkdir "$folder"; then
  echo "a campaign is submitted only once; use ksweep jobs --resubmit, or make a new script" >&2
  exit 2
fi
trap 'rm -r "$folder"' EXIT # until Slurm has taken the shards
mkdir -p @FOLDERS@
@FILES@
# sbatch answers ID or ID;CLUSTER. All later jobs go to the cluster that took the first.
ids='' cluster=''
submit() {
  answer=$("$1" ${cluster:+"--clusters=$cluster"} "${@:2}") || return
  trap - EXIT
  ids+=${ids:+:}${answer%%;*}
  if [[ $answer == *';'* ]]; then cluster=${answer#*;}; fi
  echo "$cluster" >@CLUSTER_FILE@
  echo "Submitted batch job $answer"
}

# Jobs inherit variables, and those of sbatch would override the #SBATCH lines.
@ALLOCATION@@SHARD_OVERRIDES@@SHARDS@@MERGE_OVERRIDES@@MERGE@
)sh";

// sbatch reads these lines itself, and knows quotes and backslashes but expands nothing.
std::string directive_value(const std::string& text) {
  if (text.find_first_of(" \"'\\#") == std::string::npos) return text;
  return '"' + join(split(join(split(text, '\\'), "\\\\"), '"'), "\\\"") + '"';
}

std::string directives(const Resources& job, const std::string& name) {
  std::string lines = "#SBATCH --job-name=" + name + "\n";
  for (const auto& [option, value] : job.options) {
    lines += fmt::format("#SBATCH --{}={}\n", option, directive_value(value));
  }
  for (const std::string& line : job.extra) lines += "#SBATCH " + line + "\n";
  if (!job.has_line("no-requeue")) lines += "#SBATCH --requeue\n";
  if (!job.has_line("open-mode")) lines += "#SBATCH --open-mode=append\n";
  return lines;
}

std::string own_log(const Submission& submission, const char* name) {
  if (slurm_can_log_in(submission.folder)) return "";
  return fmt::format("exec >>\"$folder/{}.log\" 2>&1\n", name);
}

std::string software(const Site& site, const Launch& launch) {
  std::string lines;
  const bool uses_modules = site.module_purge || !site.modules.empty();
  if (!site.module_init.empty()) {
    lines += fmt::format(
        "head -c 1 {0} >/dev/null || exit 2\n# shellcheck source=/dev/null\nsource {0}\n",
        bash_word(site.module_init));
  } else if (uses_modules) {
    lines += "# shellcheck source=/dev/null\ntype module &>/dev/null || source /etc/profile\n";
  }
  // It fails where a site has made a module sticky, which is no reason to stop.
  if (site.module_purge) lines += "module purge || true\n";
  for (const std::string& name : site.modules) {
    lines += fmt::format("module load {} || exit 2\n", bash_word(name));
  }
  lines += fmt::format("cd {} || exit 2\n", bash_word(launch.directory));
  for (const std::string& command : site.setup) {
    lines += fmt::format("{{\n  {}\n}} || exit 2\n", trim(command));
  }
  if (uses_modules || !site.module_init.empty() || !site.setup.empty()) {
    lines += "# A site's script may have set these, and would end the job too soon.\nset +eu\n";
  }
  return lines;
}

std::string variables(const Site& site) {
  std::string lines;
  for (const auto& [name, value] : site.environment) {
    lines += fmt::format("export {}={}\n", name, bash_word(value));
  }
  return lines;
}

// Defines the array `ksweep`.
std::string command(const Site& site, const Launch& launch, bool uses_gpus) {
  if (site.container.empty()) return fmt::format("ksweep=({})\n", bash_word(launch.program));
  std::vector<TextList> options = launch.binds;
  for (const std::string& bind : site.binds) options.push_back({"--bind", bind});
  if (!site.container_options.empty()) options.push_back(site.container_options);
  options.push_back({site.container});
  std::string names;
  for (const auto& variable : site.environment) names += " " + variable.first;
  const std::string libraries = fill_in(libraries_form, {{"FOLDER", libraries_in_container}});
  return fill_in(container_form, {{"NV", uses_gpus ? "--nv " : ""},
                                  {"OPTIONS", bash_rows(options)},
                                  {"NAMES", names},
                                  {"LIBRARIES", site.program.empty() ? libraries : ""},
                                  {"PROGRAM", bash_word(launch.program)}});
}

std::string submitting(TextList command, bool waits) {
  const std::string script = command.back();
  command.pop_back();
  return fmt::format("submit {}{} {}", bash_words(command),
                     waits ? " --dependency=\"afterany:$ids\"" : "", bash_word(script));
}

// As submit_shards does it.
std::string submitting_shards(const Submission& submission) {
  std::string lines;
  for (const JobArray& array : arrays_of(submission, all_shards(submission))) {
    const bool waits = submission.max_running != 0 && !lines.empty();
    if (array.is_without_gpus)
      lines += submitting(array_command(submission, array), waits) + " ||\n  ";
    lines += submitting(array_command(submission, {.shards = array.shards}), waits) + "\n";
  }
  return lines;
}

}  // namespace

std::string shard_script(const Submission& submission, const Site& site, const Launch& launch) {
  const bool has_own_output =
      !submission.shard_logs.empty() && submission.shard_logs.front().starts_with("--output");
  std::string exports = variables(site);
  if (site.shard_job.tasks() > 1) {
    exports +=
        "# srun gives its ranks the job's CPUs and modules only when it is told to.\n"
        "export SLURM_EXPORT_ENV=ALL\n"
        "if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then export "
        "SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK; fi\n";
  }
  if (!launch.setup_timeout.empty()) {
    exports += fmt::format("# Lowered to fit --time.\nexport {}={}\n", setup_timeout_variable,
                           launch.setup_timeout);
  }
  const bool requeues = !site.shard_job.has_line("no-requeue");
  const std::string frozen = submission.frozen_file().substr(submission.folder.native().size());
  return fill_in(shard_form,
                 {{"ID", submission.id},
                  {"DIRECTIVES", directives(site.shard_job, submission.shard_job_name())},
                  {"SAVE_SECONDS", fmt::format("{:.0f}", std::ceil(site.save_seconds))},
                  {"FOLDER", bash_word(submission.folder)},
                  {"LOG", has_own_output ? "" : own_log(submission, "shard-$shard")},
                  {"SOFTWARE", software(site, launch)},
                  {"FIRST_SETTINGS", std::string(requeues ? first_settings_form : "")},
                  {"REQUEUE", std::string(requeues ? requeue_form : no_requeue_form)},
                  {"VARIABLES", exports},
                  {"COMMAND", command(site, launch, true)},
                  {"FROZEN", "\"$folder\"" + bash_word(frozen)},
                  {"SHARDS", std::to_string(submission.shards)},
                  {"OPTIONS", bash_rows(launch.options)}});
}

std::string merge_script(const Submission& submission, const Site& site, const Launch& launch) {
  return fill_in(merge_form,
                 {{"ID", submission.id},
                  {"DIRECTIVES", directives(site.merge_job, submission.merge_job_name())},
                  {"FOLDER", bash_word(submission.folder)},
                  {"LOG", own_log(submission, "merge")},
                  {"SOFTWARE", software(site, launch)},
                  {"VARIABLES", variables(site)},
                  {"COMMAND", command(site, launch, false)}});
}

std::string submission_script(const Submission& submission, const Layout& layout) {
  std::string files;
  for (const auto& [path, text] : layout.files) files += "\n" + bash_file(path, text);
  const std::map<std::string, std::string> texts(layout.files.begin(), layout.files.end());
  const auto overrides = [&](const std::string& script) {
    return bash_forgetting_overrides(texts.at(script));
  };
  return fill_in(submission_form, {{"FOLDER", bash_word(submission.folder)},
                                   {"ALLOCATION", bash_forgetting_allocation()},
                                   {"SHARD_OVERRIDES", overrides(submission.shard_script())},
                                   {"MERGE_OVERRIDES", overrides(submission.merge_script())},
                                   {"FOLDERS", bash_words(layout.folders)},
                                   {"FILES", files},
                                   {"CLUSTER_FILE", bash_word(submission.cluster_file())},
                                   {"SHARDS", submitting_shards(submission)},
                                   {"MERGE", submitting(merge_command(submission), true)}});
}

std::vector<std::size_t> all_shards(const Submission& submission) {
  std::vector<std::size_t> shards(submission.shards);
  std::iota(shards.begin(), shards.end(), 0);
  return shards;
}

}  // namespace ksweep
