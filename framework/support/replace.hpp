// Replacing text.
#pragma once

#include <string>
#include <string_view>

namespace ksweep {

// What is put in is not searched again. `old` must not be empty.
inline std::string replace_all(std::string text, std::string_view old,
                               std::string_view replacement) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos;
       at += replacement.size()) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

}  // namespace ksweep
