#pragma once

#include "core/channel.hpp"
#include "worker/rank_group.hpp"

namespace ksweep {

// Answers the coordinator's requests until it says to exit or hangs up. Only rank 0 has a channel.
void serve(Channel* channel, RankGroup& ranks);

}  // namespace ksweep
