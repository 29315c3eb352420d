// All that is stored about a campaign or a trial, for people.
#pragma once

#include <cstdio>
#include <string>

#include "store/lookup.hpp"

namespace ksweep {

// Its provenance, and the rankings of `trials`, which are among its own. `top` is print_rankings'.
void print_campaign(std::FILE* out, const Connection& database, const std::string& id,
                    const Condition& trials, std::size_t top);

void print_trial(std::FILE* out, const Connection& database, const std::string& id);

}  // namespace ksweep
