// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <string>

#include "element.hpp"

namespace ksweep::source {

// The bytes of the elements, which must be of this type and in C order. Throws Failure.
std::string read_npy(const std::string& path, Element type);

}  // namespace ksweep::source
