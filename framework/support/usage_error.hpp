// Bad usage or input; nothing has run.
#pragma once

#include <stdexcept>

namespace ksweep {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ksweep
