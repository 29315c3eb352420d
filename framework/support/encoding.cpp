#include "support/encoding.hpp"

#include <iconv.h>

namespace ksweep {
namespace {

// Returns how many of the bytes it converted.
std::size_t from_utf16(std::string_view bytes, std::string& text) {
  text.resize(bytes.size() / 2 * 3);
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
  }
  text.resize(text.size() - room);
  return bytes.size() - left;
}

}  // namespace

Decoded decode_text(std::string_view bytes, std::string& storage, std::size_t limit) {
  Decoded decoded{bytes};
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    const std::size_t converted = from_utf16(bytes.substr(0, limit), storage);
    decoded.text = storage;
    if (converted < bytes.size()) decoded.stopped_at = converted;
  }
  while (decoded.text.starts_with(byte_order_mark))
    decoded.text.remove_prefix(byte_order_mark.size());
  return decoded;
}

}  // namespace ksweep
