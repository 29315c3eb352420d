// The charts that a campaign allows. Each function leaves out those with nothing to show.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/html/study.hpp"

namespace ksweep::html {

// A chart that is drawn only if the report has room for it.
struct Draft {
  std::string kernel;
  std::size_t priority;  // the lowest is kept first
  std::function<Chart()> draw;
};
using Drafts = std::vector<Draft>;

Drafts winner_charts(const Study& study);
Drafts block_heat_maps(const Study& study);
Drafts block_bars(const Study& study);
// `baseline` is a variant, or NAME=VALUE terms with commas between them; if it is empty, each
// kernel's slowest variant is taken. Throws UsageError if no trial fits it.
Drafts speedup_charts(const Study& study, const std::string& baseline);
Drafts size_charts(const Study& study);
Drafts thread_charts(const Study& study);
Drafts phase_charts(const Study& study);
Drafts sample_charts(const Study& study);
Drafts history_charts(const Study& study);

constexpr const char* interval_note = "Whiskers span the 95% interval";

}  // namespace ksweep::html
