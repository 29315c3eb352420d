// What a file holds once it is unpacked and in UTF-8.
#pragma once

#include <cstdint>
#include <string_view>

#include <string>
#include "ksweep/graph/array.hpp"

namespace ksweep::graph {

class Content {
 public:
  // `stored` must outlive this. Unpacking stops soon after `limit` bytes. Throws Fault.
  explicit Content(std::string_view stored, size_t limit = SIZE_MAX);
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;

  std::string_view bytes() const { return bytes_; }
  bool is_past_limit() const { return is_past_limit_; }

 private:
  std::string_view bytes_;
  Array<char> unpacked_;
  std::string converted_;
  bool is_past_limit_ = false;
};

}  // namespace ksweep::graph
