// Stored rows, streamed for other programs.
#pragma once

#include <cstdio>

#include "report/table.hpp"
#include "store/lookup.hpp"

namespace ksweep {

struct ExportRequest {
  Condition trials;
  bool only_best = false;
  bool with_provenance = false;
  bool samples = false;  // a row a sample, not a row a trial
  bool phases = false;   // a row for each timing outside the timed region
};

// Oldest first. Stops early if `out` fails.
void export_rows(std::FILE* out, Format format, const Connection& database,
                 const ExportRequest& request);

}  // namespace ksweep
