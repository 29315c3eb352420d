// Bad usage or input; nothing has run.
#pragma once

#include <stdexcept>

namespace ksweep {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;

  const char* example = "";  // whole lines to show below the message, which is escaped into one
};

}  // namespace ksweep
