#pragma once

#include "core/channel.hpp"

namespace ksweep {

// Answers the coordinator's requests until it says to exit or hangs up.
void serve(Channel& channel);

}  // namespace ksweep
