// Problems as a reader would name them: "pi, n = 1e9".
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/ranking.hpp"

namespace ksweep {

// Whether a title is better without it: it is empty, or a long list such as a bare kernel's
// arguments, which would bury the sizes.
bool says_nothing(const Value& value);

// 1e9, 2^20, 0.5, left. A long value is cut.
std::string readable_value(const Value& value);

// Keeps the parameters that the user set, and any that tell a kernel's problems apart.
class Captions {
 public:
  Captions() = default;
  // `written` holds the experiment files and the commands behind the rankings.
  Captions(const std::vector<Ranking>& rankings, const TextList& written);

  // A file goes by its own name, unless another has that too.
  std::string value(const std::string& kernel, const std::string& name, const Value& value) const;
  // "graph = kron:15, k = 4".
  std::string params(const std::string& kernel, const Values& params) const;
  // With the kernel before them.
  std::string problem(const std::string& kernel, const Values& params) const;
  std::string problem(const Ranking& ranking) const;

 private:
  using Param = std::pair<std::string, std::string>;  // with its kernel

  std::set<Param> shown_;
  std::set<Param> needing_folders_;
};

}  // namespace ksweep
