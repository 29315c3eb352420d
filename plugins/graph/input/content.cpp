#include "content.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "readers/text.hpp"
#include "support/encoding.hpp"

namespace ksweep::graph {
namespace {

constexpr std::string_view gzip_mark = "\x1f\x8b";
constexpr size_t step = 1 << 20;

// The trailer holds the length modulo 2^32. A damaged one must not make us reserve gigabytes.
size_t likely_length(std::string_view packed) {
  uint32_t length = 0;
  if (packed.size() >= 4) std::memcpy(&length, packed.data() + packed.size() - 4, 4);
  return std::clamp<size_t>(length, packed.size(), packed.size() * 8) + 1;
}

Array<char> gunzip(std::string_view packed, size_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  Array<char> result;
  result.reserve(std::min(likely_length(packed), limit));
  while (result.size() <= limit) {
    const size_t filled = result.size();
    const size_t room =
        std::min(step, result.capacity() > filled ? result.capacity() - filled : filled);
    const size_t offered = std::min(step, packed.size());
    result.resize(filled + room);
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(result.data() + filled);
    stream.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream, Z_NO_FLUSH);
    result.resize(filled + room - stream.avail_out);
    packed.remove_prefix(offered - stream.avail_in);
    if (status == Z_STREAM_END) {
      if (packed.find_first_not_of('\0') == std::string_view::npos) break;
      inflateReset(&stream);  // another member follows, as from cat or bgzip
    } else if (status == Z_BUF_ERROR) {
      refuse({}, "the gzip data is cut off after {} unpacked bytes; fetch the file again",
             result.size());
    } else if (status != Z_OK) {
      refuse({}, "the gzip data is damaged ({}); fetch the file again",
             stream.msg != nullptr ? stream.msg : zError(status));
    }
  }
  return result;
}

}  // namespace

Content::Content(std::string_view stored, size_t limit) : bytes_(stored) {
  if (bytes_.starts_with(gzip_mark)) {
    unpacked_ = gunzip(bytes_, limit);
    bytes_ = {unpacked_.data(), unpacked_.size()};
  }
  is_past_limit_ = bytes_.size() > limit;
  const auto [text, stopped_at] = decode_text(bytes_, converted_, limit);
  if (stopped_at && !is_past_limit_) {
    refuse({}, "the UTF-16 text is cut off or damaged at byte {}; save the file as UTF-8",
           *stopped_at);
  }
  bytes_ = text;
  if (!converted_.empty()) unpacked_ = Array<char>();
}

}  // namespace ksweep::graph
