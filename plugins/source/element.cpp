#include "element.hpp"

#include <algorithm>
#include <ksweep/sdk/failure.hpp>

#include "text.hpp"

namespace ksweep::source {
namespace {

struct Named {
  Element type;
  const char* names;
};

constexpr Named known_types[] = {
    {{KSWEEP_ELEMENT_FLOAT, 4}, "float32,float"},
    {{KSWEEP_ELEMENT_FLOAT, 8}, "float64,double"},
    {{KSWEEP_ELEMENT_FLOAT, 2}, "float16,__half,half"},
    {{KSWEEP_ELEMENT_BFLOAT, 2}, "bfloat16,__nv_bfloat16,nv_bfloat16"},
    {{KSWEEP_ELEMENT_BOOL, 1}, "bool"},
    {{KSWEEP_ELEMENT_INT, 1}, "int8,int8_t,char,signed char"},
    {{KSWEEP_ELEMENT_INT, 2}, "int16,int16_t,short"},
    {{KSWEEP_ELEMENT_INT, 4}, "int32,int32_t,int"},
    {{KSWEEP_ELEMENT_INT, 8}, "int64,int64_t,long,long long"},
    {{KSWEEP_ELEMENT_UINT, 1}, "uint8,uint8_t,unsigned char"},
    {{KSWEEP_ELEMENT_UINT, 2}, "uint16,uint16_t,unsigned short"},
    {{KSWEEP_ELEMENT_UINT, 4}, "uint32,uint32_t,unsigned,unsigned int"},
    {{KSWEEP_ELEMENT_UINT, 8}, "uint64,uint64_t,size_t,unsigned long,unsigned long long"},
};

}  // namespace

Element element_named(std::string_view name) {
  for (const Named& known : known_types) {
    if (std::ranges::count(split_words(known.names, ","), name) > 0) return known.type;
  }
  fail("'", name, "' is no known type; use float, double, half, bfloat16, bool, int, unsigned, ",
       "size_t or one from int8_t to uint64_t");
}

// C's own names are kept, since to a compiler long and long long differ.
std::string spelling_of(const std::string& name) {
  const Element type = element_named(name);
  const Texts names = split_words(std::ranges::find(known_types, type, &Named::type)->names, ",");
  return type.is_real() || (name == names[0] && names.size() > 1) ? names[1] : name;
}

std::string name_of(Element type) {
  return split_words(std::ranges::find(known_types, type, &Named::type)->names, ",").front();
}

Bits encode(Element type, long double value) {
  if (type.is_real()) return detail::encode_real(type, static_cast<double>(value));
  const Bits bits =
      value < 0 ? static_cast<Bits>(static_cast<std::int64_t>(value)) : static_cast<Bits>(value);
  return bits & (~Bits{0} >> (64 - 8 * type.bytes));
}

bool holds(Element type, long double value) {
  if (type.is_real()) {
    return std::isfinite(static_cast<double>(value)) &&
           std::isfinite(decode_real(type, encode(type, value)));
  }
  const long double range = type.kind == KSWEEP_ELEMENT_BOOL ? 2 : std::ldexp(1.0L, 8 * type.bytes);
  const long double least = type.kind == KSWEEP_ELEMENT_INT ? -range / 2 : 0;
  return value == std::floor(value) && value >= least && value < least + range;
}

}  // namespace ksweep::source
