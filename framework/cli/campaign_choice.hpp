// The options with which `show` and `report` choose campaigns, and what speed-ups are over.
#pragma once

#include "cli/command.hpp"
#include "store/lookup.hpp"

namespace ksweep {

constexpr Option all_campaigns_option{"all", nullptr,
                                      "take every campaign that matches, not only the latest"};
constexpr Option baseline_option{
    "baseline", "WHAT",
    "what speed-ups are over: a variant, or terms such as device=cpu,threads=1 (else the slowest "
    "variant)"};

// The latest of each side of any `+`, or all with --all. Tells if it leaves any out.
TextList chosen_campaigns(const Selection& selection, const Arguments& arguments);

}  // namespace ksweep
