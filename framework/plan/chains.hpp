// Chains of comparisons. SQL reads "64 <= x <= 512" as "(64 <= x) <= 512", which is always true.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ksweep {

// The SQL with each chain written out, as "(64 <= x AND x <= 512)". Faulty SQL stays faulty.
// Nothing if it nests too deeply; a chain within another's middle is written twice.
std::optional<std::string> expand_chains(std::string_view sql);

}  // namespace ksweep
