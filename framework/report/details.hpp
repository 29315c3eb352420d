// All that is stored about a campaign or a trial, for people.
#pragma once

#include <cstdio>
#include <string>

#include "store/lookup.hpp"

namespace ksweep {

// All but its rankings. `results` counts its trials.
void print_campaign(std::FILE* out, const Connection& database, const std::string& id,
                    const std::string& results);

void print_trial(std::FILE* out, const Connection& database, const std::string& id);

}  // namespace ksweep
