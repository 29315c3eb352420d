// Older rows hold a number as it was typed: "8" from --set, "2^20", 1e6. Their hashes differ from
// those of today's rows, so readers join them here.
#pragma once

#include <map>

#include "store/results.hpp"

namespace ksweep {

class Spellings {
 public:
  Spellings() = default;
  // Of one kernel's rows, or of all if it is empty.
  Spellings(const Connection& database, const std::string& kernel);

  // The id of the series that has the newest spelling.
  const std::string& joined(const std::string& series_id) const;
  // The ids that are joined to this one, and itself.
  TextList members(const std::string& series_id) const;
  // Gives the trial the newest spelling, and its ids.
  void respell(Result& trial) const;

 private:
  using Replacements = std::map<std::string, std::string>;

  void read(const Connection& database, const std::string& kernel);

  Replacements series_;
  std::multimap<std::string, std::string> older_series_;
  Replacements questions_;
  Replacements question_texts_;
  Replacements params_texts_;
};

// Respells both lists, and reads the database only if they hold such numbers.
void join_spellings(const Connection& database, std::vector<Result>& some,
                    std::vector<Result>& others);

}  // namespace ksweep
