// The one place where a file's bytes become text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ksweep {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // in UTF-8

struct Decoded {
  std::string_view text;                  // UTF-8, with no byte order mark
  std::optional<std::size_t> stopped_at;  // the first byte that was not converted, if there is one
};

// Bytes are UTF-8 unless their mark says UTF-16, as Windows PowerShell writes. UTF-8 is not copied,
// and UTF-16 is converted into `storage`, up to `limit` bytes of it.
Decoded decode_text(std::string_view bytes, std::string& storage, std::size_t limit = SIZE_MAX);

}  // namespace ksweep
