// What shows an output to be wrong with no answer to compare it with.
#pragma once

#include <map>
#include <string>

#include "verify/answers.hpp"

namespace ksweep {

// For the runs of one trial. Each call returns the fault, or empty text.
class WrittenCheck {
 public:
  // A run must write something.
  static std::string of_any(const Outputs& outputs, const Memories& memories);
  // Each element must be written, and be a number. For integers that shows only once both poisons
  // have had their turn.
  std::string of_all(const Outputs& outputs, const Memories& memories);

  // In the host's copies, so that a check which would pass NaN sees a huge number. Returns the
  // fault that this would be, or empty text if there is no NaN.
  static std::string replace_nan(const Outputs& outputs, const Memories& memories);

 private:
  std::map<std::pair<const GuardedArray*, unsigned char>, Found> by_poison_;
};

}  // namespace ksweep
