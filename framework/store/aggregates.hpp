// The aggregates that SQLite lacks.
#pragma once

#include "store/sqlite.hpp"

namespace ksweep {

// median(X), percentile(X, P) with P from 0 to 100, and geomean(X). They skip NULL, give NULL for
// no values, and work over windows too.
void add_aggregates(const Connection& database);

}  // namespace ksweep
