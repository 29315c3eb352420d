// The options that narrow stored trials, for the commands that read them.
#pragma once

#include <optional>

#include "cli/command.hpp"
#include "store/lookup.hpp"

namespace ksweep {

std::vector<Option> with_filter_options(std::vector<Option> options);

// All of the options but --kernel.
Condition chosen_settings(const Arguments& arguments);
// Throws UsageError if the database has no trial of it.
std::string known_kernel(const Connection& database, const std::string& name);
// All of the options.
Condition chosen_trials(const Connection& database, const Arguments& arguments);

constexpr Option threshold_option{"threshold", "CHANGE",
                                  "a smaller change does not matter (1.5% to 5%, by the timer)"};
// As a fraction.
std::optional<double> chosen_threshold(const Arguments& arguments);

}  // namespace ksweep
