// The charts that the trials allow. Each function leaves out those with nothing to show.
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
  Title title;
  std::function<Chart(const Look&)> draw;
};
using Drafts = std::vector<Draft>;

Drafts winner_charts(const Study& study);
Drafts block_heat_maps(const Study& study);
Drafts block_bars(const Study& study);
Drafts speedup_charts(const Study& study);
Drafts size_charts(const Study& study);
Drafts thread_charts(const Study& study);
Drafts phase_charts(const Study& study);
Drafts sample_charts(const Study& study);
Drafts history_charts(const Study& study);

struct TuningDrafts {
  Drafts importance;
  Drafts effects;
  Drafts pairs;
};
TuningDrafts tuning_charts(const Study& study);

}  // namespace ksweep::html
