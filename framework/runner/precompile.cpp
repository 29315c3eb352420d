#include "runner/precompile.hpp"

#include <fmt/core.h>

#include <regex>

#include "runner/discovery.hpp"

namespace ksweep {
namespace {

// A worker holds the code of a batch in memory.
constexpr std::size_t batch_size = 128;

std::vector<Outcome> ask(WorkerProcess& worker, const request::Compile& request, double seconds) {
  Allowance allowance{seconds, seconds, "setup_timeout"};
  Outcome failure;
  try {
    Reply reply = worker.ask(request, allowance);
    if (auto* compiled = std::get_if<reply::Compiled>(&reply)) return std::move(compiled->outcomes);
    failure = std::get<reply::Done>(reply).outcome;
  } catch (const WorkerLost& lost) {
    failure = lost.outcome;
  }
  throw UsageError(fmt::format("cannot compile for {}: {}", request.architecture, failure.message));
}

}  // namespace

std::string architecture_named(const std::string& text) {
  std::smatch version;
  if (!std::regex_match(text, version, std::regex(R"((?:sm_?)?([1-9]\d?)\.?(\d)a?)"))) {
    throw UsageError(fmt::format("--arch takes an architecture such as sm_90, not '{}'", text));
  }
  return fmt::format("sm_{}{}", version.str(1), version.str(2));
}

void precompile(const std::vector<const Trial*>& trials, const Experiment& experiment,
                const std::string& architecture,
                const std::function<void(const Trial&, const Outcome&)>& report) {
  std::map<std::size_t, std::vector<const Trial*>> by_problem;
  for (const Trial* trial : trials) {
    const Problem& problem = *trial->configuration->problem;
    if (problem.kernel->compiles) by_problem[problem.number].push_back(trial);
  }
  WorkerProcess worker;
  for (const auto& [number, own] : by_problem) {
    for (std::size_t first = 0; first < own.size(); first += batch_size) {
      request::Compile request{.problem = spec_of(*own[0]->configuration->problem, experiment),
                               .architecture = architecture};
      for (std::size_t i = first; i < std::min(first + batch_size, own.size()); ++i) {
        const Trial& trial = *own[i];
        request.trials.push_back({.variant = trial.configuration->variant->name,
                                  .params = trial.configuration->trial_params,
                                  .block = trial.block,
                                  .grid = trial.grid});
      }
      const double seconds =
          experiment.measure.setup_limit_seconds() * static_cast<double>(request.trials.size());
      for (std::size_t i = first; const Outcome& outcome : ask(worker, request, seconds)) {
        report(*own[i++], outcome);
      }
    }
  }
  worker.dismiss();
}

}  // namespace ksweep
