#pragma once

#include "campaign/campaign.hpp"
#include "report/table.hpp"

namespace ksweep {

// Lists the trials that would run on standard output, and tells how many they are.
void print_plan(Campaign& campaign, Format format);

}  // namespace ksweep
