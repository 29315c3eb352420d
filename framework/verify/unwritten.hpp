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
  // Each real must be written, and be a number.
  static std::string of_reals(const Outputs& outputs, const Memories& memories);
  // Each integer must be written too. That shows only once both poisons have had their turn.
  std::string of_all(const Outputs& outputs, const Memories& memories);

 private:
  std::map<std::pair<const GuardedArray*, unsigned char>, Found> by_poison_;
};

}  // namespace ksweep
