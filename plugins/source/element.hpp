// The types of scalars and of arrays' elements.
#pragma once

#include <ksweep/sdk/element.hpp>
#include <string>
#include <string_view>

namespace ksweep::source {

using detail::Bits;
using detail::decode_real;
using detail::Element;

// By its name in C or in NumPy. Throws Failure.
Element element_named(std::string_view name);
// The same type for a C++ compiler.
std::string spelling_of(const std::string& name);
// As "float32".
std::string name_of(Element type);
// Rounds a real to the nearest. An integer must be one that the type holds.
Bits encode(Element type, long double value);
bool holds(Element type, long double value);

}  // namespace ksweep::source
