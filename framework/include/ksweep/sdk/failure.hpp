// How plugin code ends a trial early. Any other exception is recorded as an error.
#pragma once

#include <ksweep/abi.h>

#include <sstream>
#include <stdexcept>
#include <string>

namespace ksweep {

class Failure : public std::runtime_error {
 public:
  Failure(ksweep_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  ksweep_status status() const { return status_; }

 private:
  ksweep_status status_;
};

namespace detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

// Each of these prints its arguments, one after another, as the trial's message.

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(KSWEEP_ERROR, detail::concatenate(parts...));
}

template <class... Parts>
[[noreturn]] void wrong(const Parts&... parts) {
  throw Failure(KSWEEP_WRONG, detail::concatenate(parts...));
}

// For a hardware limit only.
template <class... Parts>
[[noreturn]] void skip(const Parts&... parts) {
  throw Failure(KSWEEP_SKIPPED, detail::concatenate(parts...));
}

template <class... Parts>
[[noreturn]] void out_of_memory(const Parts&... parts) {
  throw Failure(KSWEEP_OUT_OF_MEMORY, detail::concatenate(parts...));
}

}  // namespace ksweep
