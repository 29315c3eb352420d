// The problem of counting, or finding, the copies of a pattern in a graph.
#pragma once

#include <cstdint>
#include <ksweep/graph/problem.hpp>

#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// The database holds signed 64-bit integers. A variant gives this for any count that is not less.
inline constexpr std::uint64_t too_many = std::uint64_t{1} << 63;

struct Problem : GraphProblem {
  LabelledPattern sought;
  std::size_t wanted;  // how many matches to find; 0 to count them all
  Output<std::uint64_t> count;
  Output<Vertex> matches;  // in each, the graph's vertex for each of the pattern's

  explicit Problem(Setup& setup);
  static void check_params(const Context& context);
  void check(Check& check) const;
  void save(const Save& save) const;

 private:
  void check_matches(Check& check) const;
};

void add_planned(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::subgraphs
