// Variants whose answers are a little wrong for the small graphs that the tests give them.
#include "subgraphs/subgraphs.hpp"

namespace ksweep::graph {

// For two wedges in a triangle with a tail: 0-1 1-2 2-0 2-3.
void subgraphs::add_openmp(Kernel<Problem>& kernel) {
  const auto add = [&](const char* name, std::uint64_t count, const std::vector<Vertex>& matches) {
    kernel.cpu(name, [=](Problem& problem, Run& /*run*/) {
      problem.count.host[0] = count;
      if (problem.wanted != 0) std::ranges::copy(matches, problem.matches.host.begin());
    });
  };
  add("right", 2, {0, 2, 3, 1, 2, 3});
  add("too_few", 1, {0, 2, 3});
  add("mirrored", 2, {0, 2, 3, 3, 2, 0});
  add("no_edge", 2, {0, 2, 3, 0, 1, 3});
  add("extra_edge", 2, {0, 2, 3, 0, 1, 2});
  add("folded", 2, {0, 2, 3, 3, 2, 3});
}

}  // namespace ksweep::graph
