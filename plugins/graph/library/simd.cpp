#include "ksweep/graph/simd.hpp"

#include <ksweep/sdk/failure.hpp>
#include <string>
#include "support/environment.hpp"

namespace ksweep::graph {
namespace {

Simd level_of_cpu() {
#ifdef KSWEEP_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return __builtin_cpu_supports("avx512vpopcntdq") ? Simd::avx512 : Simd::avx2;
  }
#endif
  return Simd::portable;
}

Simd level_allowed() {
  const std::string name = setting("KSWEEP_SIMD");
  if (name == "portable") return Simd::portable;
  if (name == "avx2") return Simd::avx2;
  if (name == "avx512" || name.empty()) return Simd::avx512;
  fail("KSWEEP_SIMD must be portable, avx2 or avx512, not '", name, "'");
}

}  // namespace

Simd simd_level() { return std::min(level_of_cpu(), level_allowed()); }

}  // namespace ksweep::graph
