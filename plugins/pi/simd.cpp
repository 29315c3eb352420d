#include "batches.hpp"
#include "problem.hpp"

namespace pi {
namespace {

// Enough to hide the latency of a multiply-add, even in AVX-512 registers.
constexpr int lanes = 32;

// The loader picks the version for this processor; on Arm, NEON is a given.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "fma", "default")))
#endif
double
add_in_chunks(const Chunks& chunks, std::size_t first, std::size_t end) {
  constexpr std::size_t stride = lanes * Chunks::length;
  static_assert(terms_in_batch % stride == 0);
  double sum = 0;
  for (; first + stride <= end; first += stride) sum += chunks.sum<lanes>(first / Chunks::length);
  return sum + chunks.terms.sum(first, end);
}

}  // namespace

void simd(Problem& problem, ksweep::Run& run) {
  const Chunks chunks(problem.own_terms(run));
  const auto add = [&](std::size_t first, std::size_t end) {
    return add_in_chunks(chunks, first, end);
  };
  problem.value.host[0] =
      add_batches(chunks.terms.count, run.threads(), add) * chunks.terms.scale();
  run.add_up(problem.value);
}

}  // namespace pi
