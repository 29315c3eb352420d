// Variants whose answers are a little wrong for the small graphs that the tests give them.
#include "clique_stars/clique_stars.hpp"
#include "link_prediction/link_prediction.hpp"
#include "subgraphs/subgraphs.hpp"

namespace ksweep::graph {

void subgraphs::add_planned(Kernel<Problem>& /*kernel*/) {}
// For two wedges in a triangle with a tail: 0-1 1-2 2-0 2-3.
void subgraphs::add_openmp(Kernel<Problem>& kernel) {
  const auto add = [&](const char* name, std::uint64_t count, std::array<Vertex, 6> matches) {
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

void clique_stars::add_bitset(Kernel<Problem>& /*kernel*/) {}
// For the edges of a triangle.
void clique_stars::add_openmp(Kernel<Problem>& kernel) {
  const auto add = [&](const char* name, Vertex step_to_member) {
    kernel.cpu(name, [=](Problem& problem, Run& /*run*/) {
      Totals totals;
      for (Vertex v = 0; v < 3; ++v) {
        totals += {1, 1, mix(tag_of(v) + tag_of((v + 1) % 3)) * tag_of((v + step_to_member) % 3)};
      }
      problem.totals.host[0] = totals;
    });
  };
  add("right", 2);
  add("other_members", 1);
}

void link_prediction::add_rounds(Kernel<Problem>& /*kernel*/) {}
// For the best link among the leaves of a claw.
void link_prediction::add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu("right", [](Problem& problem, Run& /*run*/) { problem.links.host[0] = {1, 1, 2}; });
  kernel.cpu("other_tie",
             [](Problem& problem, Run& /*run*/) { problem.links.host[0] = {1, 1, 3}; });
}

}  // namespace ksweep::graph
