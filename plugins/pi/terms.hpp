// The terms 1/(1+x^2) of the Riemann sum, one at a time or a chunk at a time.
//
// Division is slow, so a chunk's terms are added as one fraction and divided once. The two terms
// at c-d and c+d first become 2(u+d^2) / ((u-d^2)^2 + 4d^2) with u = 1+c^2, and adding that to the
// fraction makes six instructions for the pair. Nothing is approximated.
#pragma once

#include <cstddef>

#ifdef __CUDACC__
#define PI_INLINE __host__ __device__ __forceinline__
#else
#define PI_INLINE inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define PI_UNROLL_ON_GPU _Pragma("unroll")
#else
#define PI_UNROLL_ON_GPU
#endif

namespace pi {

struct Terms {
  std::size_t count;
  double width;
  double shift;  // of the first one, in widths: 0 for the left rule, 1/2 for the midpoint

  PI_INLINE double at(std::size_t index) const {
    const double x = (static_cast<double>(index) + shift) * width;
    return 1 / (1 + x * x);
  }
  PI_INLINE double sum(std::size_t first, std::size_t end) const {
    double total = 0;
    for (std::size_t index = first; index < end; ++index) total += at(index);
    return total;
  }
  // Turns a sum of terms into a share of the integral.
  PI_INLINE double scale() const { return 4 * width; }
};

struct Chunks {
  // A pair's denominator is at most 4, so their product stays far below the largest double.
  static constexpr int pairs = 128;
  static constexpr std::size_t length = 2 * pairs;

  Terms terms;
  double distance_squared[pairs];
  double four_distance_squared[pairs];

  explicit Chunks(const Terms& all) : terms(all) {
    for (int pair = 0; pair < pairs; ++pair) {
      const double distance = (pair + 0.5) * terms.width;
      distance_squared[pair] = distance * distance;
      four_distance_squared[pair] = 4 * distance * distance;
    }
  }

  // Whole ones only; the terms after them are added singly.
  PI_INLINE std::size_t count() const { return terms.count / length; }

  // The sum of `Lanes` chunks from number `first` on, side by side so that SIMD can take them.
  template <int Lanes>
  PI_INLINE double sum(std::size_t first) const {
    const double first_centre = static_cast<double>(first * length) + (pairs - 0.5 + terms.shift);
    double u[Lanes];
    double numerator[Lanes];
    double denominator[Lanes];
    for (int lane = 0; lane < Lanes; ++lane) {
      const double centre = (first_centre + lane * 2 * pairs) * terms.width;
      u[lane] = 1 + centre * centre;
      numerator[lane] = 0;
      denominator[lane] = 1;
    }
    PI_UNROLL_ON_GPU
    for (int pair = 0; pair < pairs; ++pair) {
      for (int lane = 0; lane < Lanes; ++lane) {
        const double difference = u[lane] - distance_squared[pair];
        const double below = difference * difference + four_distance_squared[pair];
        const double above = u[lane] + distance_squared[pair];
        numerator[lane] = numerator[lane] * below + above * denominator[lane];
        denominator[lane] *= below;
      }
    }
    double total = numerator[0] / denominator[0];
    for (int lane = 1; lane < Lanes; ++lane) total += numerator[lane] / denominator[lane];
    return 2 * total;
  }
};

}  // namespace pi
