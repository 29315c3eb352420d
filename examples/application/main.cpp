// An application that transposes with the tile that won for the nearest size. docs/best.md has the
// commands that tune it and write tuned.hpp.
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "transpose.hpp"
#include "tuned.hpp"

namespace tuned = ksweep_best::transpose;

int main(int count, char** words) {
  const std::size_t n = count > 1 ? std::strtoul(words[1], nullptr, 10) : 1000;
  if (n < 2) {
    std::fputs("the size is a whole number from 2 up\n", stderr);
    return 2;
  }
  std::vector<float> from(n * n);
  std::vector<float> to(n * n);
  std::iota(from.begin(), from.end(), 0.0F);

  // On a GPU, give the name that cudaGetDeviceProperties finds, and launch with config.block_x.
  tuned::dispatch(tuned::index_of("cpu", static_cast<double>(n)), [&](auto chosen) {
    constexpr tuned::Config config = tuned::configs[decltype(chosen)::value];
    transpose<config.params.TILE>(from.data(), to.data(), n);
    std::printf("n = %zu: TILE = %lld, as tuned for n = %lld\n", n, config.params.TILE,
                config.params.n);
  });
  return to[1] == from[n] ? 0 : 1;
}
