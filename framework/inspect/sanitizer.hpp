// Replaying a campaign's GPU winners under compute-sanitizer.
#pragma once

#include "core/notify.hpp"
#include "plan/plan.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// Throws UsageError if the plan has GPU trials and the tool is not installed.
void require_sanitizer(const Plan& plan);

struct Sanitized {
  std::size_t failed = 0;
  std::size_t unchecked = 0;  // winners on which the tool gave no verdict, or was interrupted
};

// A winner that the tool faults becomes `wrong`, and the trial that then wins is checked in turn.
Sanitized sanitize_winners(const Connection& database, const std::string& campaign_id,
                           const TextList& plugin_folders, const Notify& notify);

}  // namespace ksweep
