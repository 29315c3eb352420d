#include "element.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <ksweep/sdk/failure.hpp>

#include "text.hpp"

namespace ksweep::source {
namespace {

struct Named {
  Element type;
  const char* names;
};

constexpr Named known_types[] = {
    {{Kind::real, 4}, "float32,float"},
    {{Kind::real, 8}, "float64,double"},
    {{Kind::real, 2}, "float16,half,__half"},
    {{Kind::bfloat, 2}, "bfloat16,__nv_bfloat16,nv_bfloat16"},
    {{Kind::boolean, 1}, "bool"},
    {{Kind::integer, 1}, "int8,int8_t,char,signed char"},
    {{Kind::integer, 2}, "int16,int16_t,short"},
    {{Kind::integer, 4}, "int32,int32_t,int"},
    {{Kind::integer, 8}, "int64,int64_t,long,long long"},
    {{Kind::natural, 1}, "uint8,uint8_t,unsigned char"},
    {{Kind::natural, 2}, "uint16,uint16_t,unsigned short"},
    {{Kind::natural, 4}, "uint32,uint32_t,unsigned,unsigned int"},
    {{Kind::natural, 8}, "uint64,uint64_t,size_t,unsigned long,unsigned long long"},
};

// The codes of positive reals rise with their values, so a carry out of the fraction is right.
Bits encode_16_bits(Element type, double value) {
  const int bias = type.exponent_bias();
  const int exponent = std::max(value == 0 ? -bias : std::ilogb(value), 1 - bias);
  const double one = 1 << type.fraction_bits();
  const double steps = std::nearbyint(std::ldexp(std::abs(value), type.fraction_bits() - exponent));
  const double code = std::min((exponent + bias - 1.0) * one + steps, (2 * bias + 1) * one);
  return static_cast<Bits>(code) | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

Element element_named(std::string_view name) {
  for (const Named& known : known_types) {
    if (std::ranges::count(split_words(known.names, ","), name) > 0) return known.type;
  }
  fail("'", name, "' is no known type; use float, double, half, bfloat16, bool, int, unsigned, ",
       "size_t or one from int8_t to uint64_t");
}

std::string name_of(Element type) {
  return split_words(std::ranges::find_if(known_types,
                                          [type](const Named& known) {
                                            return known.type.kind == type.kind &&
                                                   known.type.bytes == type.bytes;
                                          })
                         ->names,
                     ",")
      .front();
}

Bits encode(Element type, long double value) {
  if (!type.is_real()) {
    const Bits bits =
        value < 0 ? static_cast<Bits>(static_cast<std::int64_t>(value)) : static_cast<Bits>(value);
    return bits & (~Bits{0} >> (64 - 8 * type.bytes));
  }
  if (type.bytes == 8) return std::bit_cast<Bits>(static_cast<double>(value));
  if (type.bytes == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return encode_16_bits(type, static_cast<double>(value));
}

bool holds(Element type, long double value) {
  if (type.is_real()) {
    return std::isfinite(static_cast<double>(value)) &&
           std::isfinite(decode_real(type, encode(type, value)));
  }
  const long double range = type.kind == Kind::boolean ? 2 : std::ldexp(1.0L, 8 * type.bytes);
  const long double least = type.kind == Kind::integer ? -range / 2 : 0;
  return value == std::floor(value) && value >= least && value < least + range;
}

std::string show(Element type, Bits bits) {
  if (type.is_real()) {
    char digits[32];
    const double value = decode_real(type, bits);
    if (type.bytes == 8) return {digits, std::to_chars(digits, std::end(digits), value).ptr};
    return {digits, std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr};
  }
  if (type.kind != Kind::integer) return std::to_string(bits);
  const unsigned unused = 64 - 8 * type.bytes;
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

double usual_tolerance(Element type) {
  if (!type.is_real()) return 0;
  if (type.bytes == 2) return std::ldexp(2.0, -type.fraction_bits());
  return type.bytes == 4 ? 1e-5 : 1e-12;
}

}  // namespace ksweep::source
