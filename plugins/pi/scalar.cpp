#include "batches.hpp"
#include "problem.hpp"

namespace pi {

void scalar(Problem& problem, ksweep::Run& run) {
  const Terms terms = problem.terms;
  const auto add = [terms](std::size_t first, std::size_t end) { return terms.sum(first, end); };
  problem.value.host[0] = add_batches(terms.count, run.threads(), add) * terms.scale();
}

}  // namespace pi
