// The terms on which the totals of a match's two sides hold the same things.
#pragma once

#include <string>
#include <vector>

#include "report/matching.hpp"

namespace ksweep {

// Totals at the latest trial's reuse. If they hold a preparation that one side never measured,
// the runs alone.
class Basis {
 public:
  explicit Basis(const Match& match);

  // Those of the trials that are evidence on these terms, with their totals restated.
  std::vector<Result> restate(const std::vector<Result>& trials) const;
  // Empty if the totals are compared as they were stored.
  std::string note() const;

 private:
  std::size_t reuse_;
  bool is_charged_ = false;
  bool has_other_reuse_ = false;
  bool is_run_alone_ = false;
};

}  // namespace ksweep
