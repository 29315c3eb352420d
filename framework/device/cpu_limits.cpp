#include "device/cpu_limits.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "core/stopwatch.hpp"
#include "device/host.hpp"
#include "ksweep/sdk/host_memory.hpp"

namespace ksweep {
namespace {

constexpr int steps = 20'000;  // some tens of microseconds, so that most attempts are undisturbed
constexpr int attempts = 40;

// Read and written at run time, so that the compiler keeps the work.
volatile double opaque_factor = 0.5;
thread_local volatile double opaque_sum = 0;

template <int Chains>
[[gnu::always_inline]] inline double rate_of_chains() {
  const double factor = opaque_factor;
  double values[Chains];
  for (int chain = 0; chain < Chains; ++chain) values[chain] = factor * chain;
  const Stopwatch stopwatch;
  for (int step = 0; step < steps; ++step) {
    for (double& value : values) value = value * factor + factor;
  }
  double sum = 0;
  for (const double value : values) sum += value;
  opaque_sum = sum;
  return 1.0 * Chains * steps / stopwatch.seconds();
}

// Twelve registers' worth, for registers of four doubles or of eight.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "fma", "default")))
#endif
double
rate_of_one_core() {
  return std::max(rate_of_chains<48>(), rate_of_chains<96>());
}

}  // namespace

double measure_cpu_copy_rate() {
  constexpr std::size_t piece = std::size_t{1} << 20;
  const std::size_t pieces = std::clamp<std::size_t>(4 * largest_cache_bytes() / piece, 64, 512);
  const std::size_t bytes = pieces * piece;
  if (available_host_bytes() < 8.0 * static_cast<double>(bytes)) return 0;
  const std::unique_ptr<char[]> memory(new (std::nothrow) char[2 * bytes]);
  if (!memory) return 0;
  double best = 0;
  for (int pass = 0; pass < 4; ++pass) {
    const Stopwatch stopwatch;
#pragma omp parallel for schedule(static) num_threads(usable_cores())
    for (std::size_t i = 0; i < pieces; ++i) {
      char* from = memory.get() + i * piece;
      if (pass == 0) std::memset(from, 0x5A, piece);
      std::memcpy(from + bytes, from, piece);
    }
    best = std::max(best, 2.0 * static_cast<double>(bytes) / stopwatch.seconds());
  }
  return best;
}

double measure_cpu_fp64_rate() {
  double total = 0;
#pragma omp parallel reduction(+ : total) num_threads(usable_cores())
  {
#pragma omp barrier
    for (int attempt = 0; attempt < attempts; ++attempt)
      total = std::max(total, rate_of_one_core());
  }
  return total;
}

}  // namespace ksweep
