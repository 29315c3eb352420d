// Making one reply of those of all the ranks.
#pragma once

#include <vector>

#include "core/messages.hpp"

namespace ksweep {

// For a rank that found the others gone, and so has no failure of its own to report.
void blame_parting(Reply& reply);

// Rank 0's findings, with the worst outcome, the longest phases and every rank's place.
Reply merge_replies(std::vector<Reply> replies);

}  // namespace ksweep
