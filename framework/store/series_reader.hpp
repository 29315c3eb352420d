// Reading trials a series at a time, which an index makes quick.
#pragma once

#include <string>
#include <vector>

#include "store/lookup.hpp"
#include "store/spellings.hpp"

namespace ksweep {

struct SeriesName {
  std::string kernel;
  std::string id;
};

// Sees only the trials that fit the condition and are not superseded.
class SeriesReader {
 public:
  SeriesReader(Connection database, Condition trials);

  // Of one kernel, or of all if it is empty: those with several trials first, then the latest.
  // `settings` is tried on the last trial of each only.
  std::vector<SeriesName> names(const std::string& kernel, const Condition& settings);
  // Its last `count` trials, or all for 0, oldest first.
  std::vector<Result> latest(const SeriesName& series, std::size_t count);

 private:
  Connection database_;
  Condition trials_;
  Statement latest_;
  Spellings spellings_;  // of the series that names() has given
};

}  // namespace ksweep
