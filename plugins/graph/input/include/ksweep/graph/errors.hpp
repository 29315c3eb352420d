// What loading a graph can throw.
#pragma once

#include <memory>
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
  explicit NotEnoughMemory(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}
  const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // so that copying cannot throw
};

}  // namespace ksweep::graph
