// Whether comparisons show that NEW is no worse than OLD.
#pragma once

#include <vector>

#include "report/comparison.hpp"

namespace ksweep {

// Each names its cause and its remedy. NEW passes only if there are none of either kind.
struct Objections {
  TextList faults;  // NEW is worse, unverified or incomplete
  TextList doubts;  // some trials could not be compared
};

Objections objections_to(const std::vector<Comparison>& comparisons, bool allows_missing);

}  // namespace ksweep
