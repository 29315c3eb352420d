// Reading what compute-sanitizer has written.
#pragma once

#include <string>
#include <string_view>

namespace ksweep {

struct SanitizerLog {
  std::string fault;      // the first in a kernel, on one line; empty if there is none
  std::string obstacle;   // the first sign that the tool did not check everything
  bool is_clean = false;  // whether it ends in a summary that counts nothing
};

SanitizerLog read_sanitizer_log(std::string_view text);

}  // namespace ksweep
