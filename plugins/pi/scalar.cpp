#include "batches.hpp"
#include "problem.hpp"

namespace pi {

void scalar(Problem& problem, ksweep::Run& run) {
  const Terms terms = problem.own_terms(run);
  const auto add = [terms](std::size_t first, std::size_t end) { return terms.sum(first, end); };
  problem.value.host[0] = add_batches(terms.count, run.threads(), add) * terms.scale();
  run.add_up(problem.value);
}

}  // namespace pi
