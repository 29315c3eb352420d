// That runs have left the inputs and the guard zones as they were.
#pragma once

#include <string>

#include "verify/arrays.hpp"

namespace ksweep {

// What was done to the arrays in these memories, as "changed the input x[7]"; empty if nothing.
std::string find_damage(Arrays& arrays, const Memories& memories);

}  // namespace ksweep
