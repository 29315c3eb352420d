#include "device/cpu_flush.hpp"

#include <algorithm>

#include "device/host.hpp"

namespace ksweep {
namespace {

constexpr std::size_t line_bytes = 64;
constexpr std::size_t most_filler_bytes = std::size_t{512} << 20;

// From every cache of the machine. False where the processor has no instruction for it.
bool evict([[maybe_unused]] const std::byte* begin, [[maybe_unused]] const std::byte* end) {
#if defined(__x86_64__)
  static const bool is_pipelined = __builtin_cpu_supports("clflushopt") != 0;
  for (const std::byte* line = begin; line < end; line += line_bytes) {
    if (is_pipelined) {  // NOLINT(bugprone-branch-clone): the linter does not read assembly
      asm volatile("clflushopt (%0)" : : "r"(line) : "memory");
    } else {
      asm volatile("clflush (%0)" : : "r"(line) : "memory");
    }
  }
  asm volatile("mfence" : : : "memory");
  return true;
#elif defined(__aarch64__)
  for (const std::byte* line = begin; line < end; line += line_bytes) {
    asm volatile("dc civac, %0" : : "r"(line) : "memory");
  }
  asm volatile("dsb ish" : : : "memory");
  return true;
#else
  return false;
#endif
}

}  // namespace

void CpuFlush::flush(const Ranges& ranges, unsigned threads) {
  constexpr std::size_t piece = std::size_t{1} << 18;
  static const std::size_t filler_bytes = std::min(2 * largest_cache_bytes(), most_filler_bytes);
  std::size_t bytes = 0;
  for (const auto& range : ranges) bytes += range.size();
  if (!ranges.empty() && bytes < filler_bytes && evict(nullptr, nullptr)) {
    for (const auto& range : ranges) {
#pragma omp parallel for num_threads(threads) if (range.size() > piece)
      for (std::size_t first = 0; first < range.size(); first += piece) {
        evict(&range[first], range.data() + std::min(first + piece, range.size()));
      }
    }
    return;
  }
  // The trial's own threads read, so that their private caches are emptied too.
  if (filler_.empty()) filler_.assign(filler_bytes, 1);
  const volatile std::uint8_t* filler = filler_.data();
#pragma omp parallel for num_threads(threads)
  for (std::size_t i = 0; i < filler_bytes; i += line_bytes) {
    [[maybe_unused]] const std::uint8_t byte = filler[i];
  }
}

}  // namespace ksweep
