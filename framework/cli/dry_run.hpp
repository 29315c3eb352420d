#pragma once

#include "campaign/campaign.hpp"
#include "report/table.hpp"

namespace ksweep {

// Prints a row for each trial that is not done, and tells of those that do not compile for the
// architecture, if there is one. Returns the exit status.
int dry_run(Campaign& campaign, Format format, const std::optional<std::string>& architecture);

}  // namespace ksweep
