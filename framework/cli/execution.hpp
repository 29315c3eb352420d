// The options and the output that `run` and `rerun` share.
#pragma once

#include "campaign/answers.hpp"
#include "cli/command.hpp"
#include "plan/overrides.hpp"

namespace ksweep {

// The options that both commands take, after those given.
std::vector<Option> with_execution_options(std::vector<Option> options);

// These throw UsageError.
std::string tags_json(const Arguments& arguments);
Overrides read_overrides(const Arguments& arguments);
std::optional<SaveSettings> read_save_settings(const Arguments& arguments);

// Heeds any of `run`'s options that are among the arguments. Returns the exit status.
int execute(Experiment experiment, const Arguments& arguments);

}  // namespace ksweep
