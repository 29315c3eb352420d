// The parameters that a kernel takes without declaring them: their types, and which of them
// compete.
#pragma once

#include <functional>

#include "plan/offers.hpp"

namespace ksweep {

// Asks the kernel, with one value of each parameter. `uses` are those that hold unless it knows
// better.
using UsesQuery = std::function<NameUses(const Sweep&, const Offer&, const Values& params,
                                         Shape block, const NameUses& uses)>;

// Gives each sweep its `uses`, and makes numbers of the values that spell them. Throws UsageError
// for a parameter that nothing uses.
void settle_undeclared(Experiment& experiment, const Catalog& catalog, const UsesQuery& query);

NameUse use_of(const std::string& name, const Sweep& sweep, const KernelInfo& kernel);

}  // namespace ksweep
