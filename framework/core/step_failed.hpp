#pragma once

#include <stdexcept>
#include <string>

#include "core/status.hpp"

namespace ksweep {

// Ends the current request with a status other than ok or unverified.
struct StepFailed : std::runtime_error {
  StepFailed(Status status, const std::string& message)
      : std::runtime_error(message), status(status) {}

  Status status;
};

}  // namespace ksweep
