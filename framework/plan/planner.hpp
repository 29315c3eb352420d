#pragma once

#include "plan/plan.hpp"
#include "plan/shard.hpp"

namespace ksweep {

// Checks the whole experiment and plans this shard of it. Throws UsageError.
Plan make_plan(const Experiment& experiment, const Catalog& catalog, const Machine& machine,
               Shard shard = {});

}  // namespace ksweep
