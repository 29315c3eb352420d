// What a bare file makes of the parameters that its author invented.
#pragma once

#include <ksweep/sdk/kernel.hpp>

namespace ksweep::source {

// `scopes` come with the names in capitals and in `tune` as speed. Throws Failure.
void choose_scopes(const Context& sweep, Scopes& scopes);

}  // namespace ksweep::source
