// The types of scalars and of arrays' elements.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#ifdef __CUDACC__
#define KSWEEP_ANYWHERE __host__ __device__
#else
#define KSWEEP_ANYWHERE
#endif

namespace ksweep::source {

// The letters are NumPy's, which has no bfloat16.
enum class Kind : char { integer = 'i', natural = 'u', boolean = 'b', real = 'f', bfloat = 'V' };

struct Element {
  Kind kind = Kind::natural;
  unsigned bytes = 1;

  KSWEEP_ANYWHERE bool is_real() const { return kind == Kind::real || kind == Kind::bfloat; }
  // Of a 16-bit real.
  KSWEEP_ANYWHERE int fraction_bits() const { return kind == Kind::bfloat ? 7 : 10; }
  KSWEEP_ANYWHERE int exponent_bias() const { return kind == Kind::bfloat ? 127 : 15; }
};

// An element's bytes, in the low end of a word.
using Bits = std::uint64_t;

KSWEEP_ANYWHERE inline double decode_real(Element type, Bits bits) {
  if (type.bytes == 8) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  if (type.bytes == 4) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  const int one = 1 << type.fraction_bits();
  const int fraction = static_cast<int>(bits) & (one - 1);
  const int exponent = static_cast<int>(bits & 0x7FFF) >> type.fraction_bits();
  const int shift = (exponent > 0 ? exponent : 1) - type.exponent_bias() - type.fraction_bits();
  double size = ldexp(static_cast<double>(exponent > 0 ? one + fraction : fraction), shift);
  if (exponent > 2 * type.exponent_bias()) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

// By its name in C or in NumPy. Throws Failure.
Element element_named(std::string_view name);
// As "float32".
std::string name_of(Element type);
// Rounds a real to the nearest. An integer must be one that the type holds.
Bits encode(Element type, long double value);
bool holds(Element type, long double value);
std::string show(Element type, Bits bits);
// The relative tolerance where none is declared.
double usual_tolerance(Element type);

}  // namespace ksweep::source
