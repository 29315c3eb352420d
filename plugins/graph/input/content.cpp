#include "content.hpp"

#include "readers/text.hpp"
#include "support/encoding.hpp"

namespace ksweep::graph {

Content::Content(std::string_view stored, size_t limit) : bytes_(stored) {
  if (is_packed(stored)) {
    unpacked_ = unpack(stored, limit);
    bytes_ = {unpacked_.bytes.data(), unpacked_.bytes.size()};
  }
  is_past_limit_ = bytes_.size() > limit;
  const auto [text, stopped_at] = decode_text(bytes_, converted_, limit);
  if (stopped_at && !is_past_limit_) {
    refuse({}, "the UTF-16 text is cut off or damaged at byte {}; save the file as UTF-8",
           *stopped_at);
  }
  bytes_ = text;
  if (!converted_.empty()) unpacked_.bytes = Array<char>();
}

}  // namespace ksweep::graph
