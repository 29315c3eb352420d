// What loading a graph can throw.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace ksweep::graph {

// A bad file or generator. The message names the file, the line and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class NotEnoughMemory : public std::bad_alloc {
 public:
  explicit NotEnoughMemory(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it can be copied without throwing
};

}  // namespace ksweep::graph
