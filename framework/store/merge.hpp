// Joining databases. Rows are matched by id, so neither order nor repetition matters.
#pragma once

#include <cstddef>

#include "core/notify.hpp"
#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

struct Merged {
  std::size_t campaigns = 0;
  std::size_t trials = 0;
  std::size_t known_trials = 0;
  TextList conflicts;  // of known trials; the target keeps its own copies
};

// Adds all that `target` lacks, or on an error nothing.
Merged merge(const Connection& source, const Connection& target);

// Tells the first few, and the remedy. `path` is the source's.
void report_conflicts(const std::string& path, const TextList& conflicts, const Notify& notify);

}  // namespace ksweep
