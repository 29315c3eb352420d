// Packed data, read a piece at a time. Everything here throws Fault.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ksweep::graph {

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  // Returns how much it put at the start of `room`; 0 at the end.
  virtual size_t read(std::span<char> room) = 0;
  // How many of the packed bytes that has taken so far.
  virtual size_t consumed() const = 0;
};

// A stream of each of its regular files in turn.
class Archive : public Stream {
 public:
  // Moves on to the next file, and returns its path.
  virtual std::optional<std::string> next_file() = 0;
};

bool is_compressed(std::string_view bytes);
bool is_tar(std::string_view bytes);
bool is_zip(std::string_view bytes);

std::unique_ptr<Stream> decompress(std::string_view compressed);

std::unique_ptr<Archive> open_archive(std::string_view tar_or_zip);
// `next_piece` gives the archive bit by bit, and then nothing.
std::unique_ptr<Archive> open_tar(std::function<std::string_view()> next_piece);

}  // namespace ksweep::graph
