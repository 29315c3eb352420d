#include "inspect/sanitizer.hpp"

#include <fmt/core.h>
#include <array>
#include <set>
#include <system_error>
#include "inspect/replay.hpp"
#include "inspect/sanitizer_log.hpp"
#include "runner/interrupts.hpp"
#include "store/verdicts.hpp"
#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/toolkits.hpp"

namespace ksweep {
namespace {

constexpr const char* program_name = "compute-sanitizer";
constexpr const char* not_installed =
    "--sanitize needs compute-sanitizer, which is neither on the PATH nor in a CUDA toolkit; "
    "install it (the package cuda-sanitizer-X-Y, or conda's cuda-sanitizer-api), or load its "
    "module";
constexpr std::array tools{"memcheck", "racecheck"};

struct ToolVerdict {
  enum class Kind { passed, faulted, none };

  Kind kind;
  std::string reason;
};

TextList tool_command(const std::string& program, const std::string& tool, const std::string& log) {
  // A % in the log's name would start a placeholder.
  TextList command{program, "--tool=" + tool, "--target-processes=all", "--check-exit-code=no",
                   "--log-file=" + join(split(log, '%'), "%%")};
  if (tool == "memcheck") {
    // A call that fails may be a mere probe, and the worker judges those that matter. The padding
    // keeps an overrun from landing in the next allocation.
    command.insert(command.end(), {"--report-api-errors=no", "--padding=4096"});
  }
  return command;
}

ToolVerdict verdict_on(const Winner& winner, const Captured& run, const SanitizerLog& log,
                       const std::optional<Replayed>& replayed) {
  using enum ToolVerdict::Kind;
  if (replayed && replayed->plugin_hash != winner.plugin_hash)
    return {none, "its plugin has been rebuilt since it ran"};
  if (!log.fault.empty()) return {faulted, log.fault};
  if (!log.obstacle.empty()) return {none, log.obstacle};
  if (!replayed) {
    const TextList lines = split_words(run.output, "\n");
    return {none, fmt::format("{} ended with status {}{}", program_name, run.status,
                              lines.empty() ? "" : ": " + lines.back())};
  }
  if (!log.is_clean)
    return {none, "the tool's log has no clean summary, and names no fault in a kernel"};
  const auto& [status, message] = replayed->outcome;
  if (status == Status::ok) return {passed};
  // The tool changes the order in which threads run, which a right kernel does not mind.
  if (status == Status::wrong) return {faulted, "the answer was wrong under the tool: " + message};
  return {none, fmt::format("the replay ended as {}: {}", name_of(status), message)};
}

ToolVerdict run_tool(const std::string& tool, const Winner& winner, const ReplayRequest& request) {
  const std::optional<std::string> program = find_cuda_tool(program_name);
  if (!program) return {ToolVerdict::Kind::none, not_installed};
  const Replay replay(request);
  const std::string log = replay.file("sanitizer.log");
  TextList command = tool_command(*program, tool, log);
  for (const std::string& word : replay.command()) command.push_back(word);
  try {
    const Captured run = run_to_end({.arguments = command, .leads_group = true},
                                    {.errors = Errors::captured, .is_cancelled = stop_requested});
    if (stop_requested()) return {ToolVerdict::Kind::none, "it was interrupted"};
    // Until it has opened its log, the tool writes to its output.
    return verdict_on(winner, run,
                      read_sanitizer_log(run.output + "\n" + read_file(log).value_or("")),
                      replay.result());
  } catch (const std::system_error& error) {
    return {ToolVerdict::Kind::none, error.what()};
  }
}

ToolVerdict::Kind check(const Connection& database, const Winner& winner,
                        const TextList& plugin_folders, const Notify& notify) {
  const std::string trial = fmt::format("trial {} ({})", winner.trial_id, winner.description);
  for (const char* tool : tools) {
    const auto [kind, reason] =
        run_tool(tool, winner, {winner.trial_id, database.path(), plugin_folders});
    if (kind == ToolVerdict::Kind::none) {
      notify(fmt::format("{} could not check {}: {}", tool, trial, reason));
      return kind;
    }
    if (kind == ToolVerdict::Kind::passed) {
      add_check(database, winner.trial_id, tool);
      continue;
    }
    const std::string message = fmt::format("{}: {}", tool, reason);
    const Transaction transaction(database);
    fail_trial(database, winner.trial_id, message);
    transaction.commit();
    notify(fmt::format("{} is wrong. {}", trial, message));
    return kind;
  }
  notify(trial + " passed memcheck and racecheck");
  return ToolVerdict::Kind::passed;
}

}  // namespace

void require_sanitizer(const Plan& plan) {
  const bool has_gpu_trials = std::ranges::any_of(plan.placements, &Placement::is_on_gpu);
  if (has_gpu_trials && !find_cuda_tool(program_name)) throw UsageError(not_installed);
}

Sanitized sanitize_winners(const Connection& database, const std::string& campaign_id,
                           const TextList& plugin_folders, const Notify& notify) {
  Sanitized done;
  std::set<std::string> tried;
  for (bool has_new_winners = true; has_new_winners;) {
    has_new_winners = false;
    for (const Winner& winner : gpu_winners_without(database, campaign_id, tools.back())) {
      if (!tried.insert(winner.trial_id).second) continue;
      const auto kind = stop_requested() ? ToolVerdict::Kind::none
                                         : check(database, winner, plugin_folders, notify);
      done.unchecked += kind == ToolVerdict::Kind::none ? 1 : 0;
      done.failed += kind == ToolVerdict::Kind::faulted ? 1 : 0;
      has_new_winners = has_new_winners || kind == ToolVerdict::Kind::faulted;
    }
  }
  return done;
}

}  // namespace ksweep
