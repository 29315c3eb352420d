// Which of a trial's values the compiler gets, and where. Everything here throws Failure.
#pragma once

#include "job.hpp"

namespace ksweep::source {

class Macros {
 public:
  // Starts from the parameters that compete.
  Macros(const Program& program, const Context& trial);

  // Both take lines of NAME = EXPRESSION, and add their values to `names`. What was replaced is not
  // computed again.
  void replace(const Texts& defines, Names& names);
  void compute(const Texts& defines, Names& names);

  // A macro goes before the file, unless that would rewrite one of its declarations. It then goes
  // after the file, for the callee alone.
  void place(Job& job) const;

 private:
  bool goes_first(const std::string& name, bool is_tuned) const;
  void require_effect(const std::string& name, const Job& job) const;

  const Program& program_;
  std::string uses_;  // the expressions that see a trial's values
  std::map<std::string, std::string> tuned_;
  std::set<std::string> replaced_;
};

}  // namespace ksweep::source
