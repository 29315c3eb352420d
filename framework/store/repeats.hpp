// Shards and named runs work out their campaign's id alone, so runs into fresh files get the same
// id every night. Only a merge can see that they repeat each other, and must part them.
#pragma once

#include <cstdint>
#include <string>

#include "store/sqlite.hpp"

namespace ksweep {

// Adds an empty campaign like the one with this key, for the run that starts with this invocation.
// Returns its key.
std::int64_t add_repeat(const Connection& database, std::int64_t campaign,
                        const std::string& invocation_id);

// Sorts all the runs that were given this id into campaigns, by time, so that none holds a trial
// twice. The grouping does not depend on the order in which they came. Call it in a transaction.
void part_repeats(const Connection& database, const std::string& run_as);

}  // namespace ksweep
