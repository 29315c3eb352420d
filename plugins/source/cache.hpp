// Compiled code on disk, in $XDG_CACHE_HOME/ksweep/kernels. A damaged entry counts as missing, and
// a folder that cannot be written only costs time.
#pragma once

#include <optional>
#include <string>

#include "toolkit.hpp"

namespace ksweep::source {

std::optional<Compiled> load_cached(const std::string& key);
void store_cached(const std::string& key, const Compiled& compiled);

}  // namespace ksweep::source
