// Two copies of one row, as a merge meets them: the same, one of them anonymous, or in conflict.
#pragma once

#include <string>

#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// Gives the target's anonymous rows the words of their real copies in the source. Returns a
// sentence for each trial whose copies disagree; the target's copy of such a trial stays as it is.
TextList reconcile_copies(const Connection& source, const Connection& target);

}  // namespace ksweep
