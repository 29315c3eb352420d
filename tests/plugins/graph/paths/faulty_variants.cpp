// Variants that state an answer for the graph in faults_test.cpp. Each wrong one breaks a single
// rule, so that no other part of the check can stand in for that rule's.
#include <algorithm>
#include <cmath>
#include <map>

#include "bfs/bfs.hpp"
#include "sssp/sssp.hpp"

namespace ksweep::graph {
namespace {

// By variant: the elements in which it departs from the right answer.
template <class T>
using Changes = std::map<std::string, std::map<Vertex, T>>;

// The variants refer to `right` and `changes`.
template <class Problem, class T>
void add_variants(Kernel<Problem>& kernel, Output<T> Problem::* result, const std::vector<T>& right,
                  const Changes<T>& changes) {
  kernel.cpu("last_unwritten", [result, &right](Problem& problem, Run& /*run*/) {
    std::copy(right.begin(), right.end() - 1, (problem.*result).host.begin());
  });
  for (const auto& variant : changes) {
    kernel.cpu(variant.first, [result, &right, &variant](Problem& problem, Run& /*run*/) {
      std::ranges::copy(right, (problem.*result).host.begin());
      for (const auto& [v, value] : variant.second) (problem.*result).host[v] = value;
    });
  }
}

enum : Vertex { a, b, c, d, e, f, g };

}  // namespace

void bfs::add_hybrid(Kernel<Problem>& /*kernel*/) {}
void bfs::add_simple(Kernel<Problem>& /*kernel*/) {}
void bfs::add_openmp(Kernel<Problem>& kernel) {
  static const std::vector<Visit> right = {{a, 0}, {a, 1},       {a, 1},      {b, 2},
                                           {d, 3}, {none, none}, {none, none}};
  static const Changes<Visit> changes = {{"right", {}},
                                         {"right_too", {{d, {c, 2}}}},
                                         {"source_has_parent", {{a, {b, 0}}}},
                                         {"second_root", {{f, {g, 0}}, {g, {f, 1}}}},
                                         {"no_such_edge", {{e, {a, 1}}}},
                                         {"too_shallow", {{e, {d, 2}}}},
                                         {"long_way", {{c, {b, 2}}}},
                                         {"gives_up", {{e, {none, none}}}},
                                         {"orphan", {{e, {none, 3}}}},
                                         {"cycle", {{f, {g, 1}}, {g, {f, 2}}}}};
  add_variants(kernel, &Problem::visits, right, changes);
}

void sssp::add_near_far(Kernel<Problem>& /*kernel*/) {}
void sssp::add_openmp(Kernel<Problem>& kernel) {
  static const std::vector<Weight> right = {0, 1, 2, 4.5, 4.5, unreached, unreached};
  static const Changes<Weight> changes = {
      {"right", {}},
      {"shifted", {{a, 1}, {b, 2}, {c, 3}, {d, 5.5}, {e, 5.5}}},
      {"long_way", {{d, 6}, {e, 6}}},
      {"gives_up", {{e, unreached}}},
      {"last_bit", {{d, std::nextafter(4.5, 0)}, {e, std::nextafter(4.5, 0)}}},
      {"zero_cycle", {{d, 4}, {e, 4}}},
      {"lone_cycle", {{f, 7}, {g, 7}}}};
  add_variants(kernel, &Problem::distances, right, changes);
}

}  // namespace ksweep::graph
