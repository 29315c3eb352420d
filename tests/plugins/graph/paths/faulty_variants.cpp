// Variants that state an answer for the graph in faults_test.cpp. Each wrong one breaks a single
// rule, so that no other part of the check can stand in for that rule's.
#include <algorithm>
#include <cmath>

#include "bfs/bfs.hpp"
#include "sssp/sssp.hpp"

namespace ksweep::graph {
namespace {

template <class T>
using Changes = std::vector<std::pair<Vertex, T>>;

template <class Problem, class T>
auto variant_adder(Kernel<Problem>& kernel, Output<T> Problem::* result, std::vector<T> right) {
  kernel.cpu("last_unwritten", [=](Problem& problem, Run& /*run*/) {
    std::copy(right.begin(), right.end() - 1, (problem.*result).host.begin());
  });
  return [=, &kernel](const char* name, const Changes<T>& changes) {
    kernel.cpu(name, [=](Problem& problem, Run& /*run*/) {
      std::ranges::copy(right, (problem.*result).host.begin());
      for (const auto& [v, value] : changes) (problem.*result).host[v] = value;
    });
  };
}

enum : Vertex { a, b, c, d, e, f, g };

}  // namespace

void bfs::add_hybrid(Kernel<Problem>& /*kernel*/) {}
void bfs::add_simple(Kernel<Problem>& /*kernel*/) {}
void bfs::add_openmp(Kernel<Problem>& kernel) {
  const auto add = variant_adder<Problem, Visit>(
      kernel, &Problem::visits,
      {{a, 0}, {a, 1}, {a, 1}, {b, 2}, {d, 3}, {none, none}, {none, none}});
  add("right", {});
  add("right_too", {{d, {c, 2}}});
  add("source_has_parent", {{a, {b, 0}}});
  add("second_root", {{f, {g, 0}}, {g, {f, 1}}});
  add("no_such_edge", {{e, {a, 1}}});
  add("too_shallow", {{e, {d, 2}}});
  add("long_way", {{c, {b, 2}}});
  add("gives_up", {{e, {none, none}}});
  add("orphan", {{e, {none, 3}}});
  add("cycle", {{f, {g, 1}}, {g, {f, 2}}});
}

void sssp::add_near_far(Kernel<Problem>& /*kernel*/) {}
void sssp::add_openmp(Kernel<Problem>& kernel) {
  const auto add = variant_adder<Problem, Weight>(kernel, &Problem::distances,
                                                  {0, 1, 2, 4.5, 4.5, unreached, unreached});
  add("right", {});
  add("shifted", {{a, 1}, {b, 2}, {c, 3}, {d, 5.5}, {e, 5.5}});
  add("long_way", {{d, 6}, {e, 6}});
  add("gives_up", {{e, unreached}});
  add("last_bit", {{d, std::nextafter(4.5, 0)}, {e, std::nextafter(4.5, 0)}});
  add("zero_cycle", {{d, 4}, {e, 4}});
  add("lone_cycle", {{f, 7}, {g, 7}});
}

}  // namespace ksweep::graph
