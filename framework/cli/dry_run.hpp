#pragma once

#include "report/table.hpp"
#include "runner/schedule.hpp"

namespace ksweep {

// A row for each trial that is not done.
void print_plan(const Plan& plan, const DoneLookup& done, Format format);

}  // namespace ksweep
