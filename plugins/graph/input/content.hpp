// What a file holds once it is unpacked and in UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "unpack.hpp"

namespace ksweep::graph {

class Content {
 public:
  // `stored` must outlive this. Unpacking stops soon after `limit` bytes. Throws Fault.
  explicit Content(std::string_view stored, size_t limit = SIZE_MAX);
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;

  std::string_view bytes() const { return bytes_; }
  // The file of an archive that they are from; empty if there is no archive.
  const std::string& member() const { return unpacked_.member; }
  bool is_past_limit() const { return is_past_limit_; }

 private:
  std::string_view bytes_;
  Unpacked unpacked_;
  std::string converted_;
  bool is_past_limit_ = false;
};

}  // namespace ksweep::graph
