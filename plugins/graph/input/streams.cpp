#include "streams.hpp"

#define ZLIB_CONST
#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <exception>

#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

constexpr std::string_view gzip_mark = "\x1f\x8b";

// It brings a dozen libraries, which would add milliseconds to the start of every program.
void* libarchive_symbol(const char* name) {
  static void* const library = dlopen("libarchive.so.13", RTLD_LAZY);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr)
    refuse({}, "this file needs libarchive 3.4 or newer; install it, or unpack the file yourself");
  return symbol;
}
#define KSWEEP_ARCHIVE(function) \
  reinterpret_cast<decltype(&(function))>(libarchive_symbol(#function))

struct Compression {
  const char* name;
  int (*enable)(archive*);
};

std::optional<Compression> compression_of(std::string_view bytes) {
  if (bytes.starts_with("BZh") && bytes.size() > 10 && bytes.substr(4, 6) == "1AY&SY")
    return Compression{"bzip2", KSWEEP_ARCHIVE(archive_read_support_filter_bzip2)};
  if (bytes.starts_with("\xfd\x37zXZ"))
    return Compression{"xz", KSWEEP_ARCHIVE(archive_read_support_filter_xz)};
  // pzstd starts with a frame that is to be skipped.
  if (bytes.starts_with("\x28\xb5\x2f\xfd") || bytes.starts_with("\x50\x2a\x4d\x18"))
    return Compression{"zstd", KSWEEP_ARCHIVE(archive_read_support_filter_zstd)};
  return std::nullopt;
}

// libarchive does not look at gzip's checksum, and would pass damaged edges on.
class Gunzip final : public Stream {
 public:
  explicit Gunzip(std::string_view packed) : size_(packed.size()), rest_(packed) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

  size_t read(std::span<char> room) override {
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.size());
    while (stream_.avail_out == room.size() && !has_ended_) inflate_more();
    return room.size() - stream_.avail_out;
  }

  size_t consumed() const override { return size_ - rest_.size(); }

 private:
  void inflate_more() {
    const size_t offered = std::min<size_t>(rest_.size(), 1 << 20);
    stream_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
    stream_.avail_in = static_cast<uInt>(offered);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    rest_.remove_prefix(offered - stream_.avail_in);
    if (status == Z_STREAM_END) {
      has_ended_ = rest_.find_first_not_of('\0') == std::string_view::npos;
      inflateReset(&stream_);  // another member may follow, as from cat or bgzip
    } else if (status == Z_BUF_ERROR) {
      refuse({}, "the gzip data is cut off; fetch the file again");
    } else if (status != Z_OK) {
      refuse({}, "the gzip data is damaged ({}); fetch the file again",
             stream_.msg != nullptr ? stream_.msg : zError(status));
    }
  }

  size_t size_;
  std::string_view rest_;
  z_stream stream_{};
  bool has_ended_ = false;
};

// In the "C" locale libarchive drops a file's name unless it is ASCII.
class Utf8Locale {
 public:
  Utf8Locale() : own_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), earlier_(uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(earlier_);
    if (own_ != nullptr) freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t earlier_;
};

class Libarchive final : public Archive {
 public:
  Libarchive(const char* kind, std::initializer_list<int (*)(archive*)> abilities) : kind_(kind) {
    if (!handle_) throw std::bad_alloc();
    for (const auto enable : abilities) {
      if (enable(handle_.get()) == ARCHIVE_OK) continue;
      refuse({}, "this system's libarchive cannot read {}; unpack the file yourself", kind);
    }
  }

  void open(std::string_view bytes) {
    check(KSWEEP_ARCHIVE(archive_read_open_memory)(handle_.get(), bytes.data(), bytes.size()));
  }

  void open(std::function<std::string_view()> next_piece) {
    next_piece_ = std::move(next_piece);
    check(KSWEEP_ARCHIVE(archive_read_open)(handle_.get(), this, nullptr, supply, nullptr));
  }

  std::optional<std::string> next_file() override {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = KSWEEP_ARCHIVE(archive_read_next_header)(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_WARN) check(status);
      if (KSWEEP_ARCHIVE(archive_entry_filetype)(entry) != AE_IFREG ||
          KSWEEP_ARCHIVE(archive_entry_hardlink)(entry) != nullptr)
        continue;
      is_encrypted_ = KSWEEP_ARCHIVE(archive_entry_is_encrypted)(entry) != 0;
      const char* path = KSWEEP_ARCHIVE(archive_entry_pathname)(entry);
      return path != nullptr ? path : "?";
    }
  }

  size_t read(std::span<char> room) override {
    if (is_encrypted_) refuse({}, "the archive has a password; unpack it yourself");
    return check(KSWEEP_ARCHIVE(archive_read_data)(handle_.get(), room.data(), room.size()));
  }

  size_t consumed() const override {
    return KSWEEP_ARCHIVE(archive_filter_bytes)(handle_.get(), -1);
  }

 private:
  static la_ssize_t supply(archive* /*handle*/, void* state, const void** piece) {
    auto& self = *static_cast<Libarchive*>(state);
    try {
      const std::string_view next = self.next_piece_();
      *piece = next.data();
      return static_cast<la_ssize_t>(next.size());
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  size_t check(la_ssize_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result >= 0) return result;
    const char* cause = KSWEEP_ARCHIVE(archive_error_string)(handle_.get());
    refuse({}, "the {} data is cut off or damaged{}; fetch the file again", kind_,
           cause != nullptr ? fmt::format(" ({})", shown(cause)) : "");
  }

  const char* kind_;
  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{KSWEEP_ARCHIVE(archive_read_new)(),
                                                      KSWEEP_ARCHIVE(archive_read_free)};
  std::function<std::string_view()> next_piece_;
  std::exception_ptr failure_;
  bool is_encrypted_ = false;
};

}  // namespace

bool is_compressed(std::string_view bytes) {
  return bytes.starts_with(gzip_mark) || compression_of(bytes);
}

bool is_tar(std::string_view bytes) {
  return bytes.size() >= 512 && bytes.substr(257, 5) == "ustar" &&
         (bytes[262] == '\0' || bytes[264] == '\0');
}

bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06");
}

std::unique_ptr<Stream> decompress(std::string_view compressed) {
  const std::optional<Compression> compression = compression_of(compressed);
  if (!compression) return std::make_unique<Gunzip>(compressed);
  auto stream = std::make_unique<Libarchive>(
      compression->name,
      std::initializer_list{compression->enable, KSWEEP_ARCHIVE(archive_read_support_format_raw),
                            KSWEEP_ARCHIVE(archive_read_support_format_empty)});
  stream->open(compressed);
  if (!stream->next_file()) refuse({}, "the file is empty; if it is a download, fetch it again");
  return stream;
}

std::unique_ptr<Archive> open_archive(std::string_view tar_or_zip) {
  auto opened = std::make_unique<Libarchive>(
      is_zip(tar_or_zip) ? "zip" : "tar",
      std::initializer_list{KSWEEP_ARCHIVE(archive_read_support_format_tar),
                            KSWEEP_ARCHIVE(archive_read_support_format_zip)});
  opened->open(tar_or_zip);
  return opened;
}

std::unique_ptr<Archive> open_tar(std::function<std::string_view()> next_piece) {
  auto opened = std::make_unique<Libarchive>(
      "tar", std::initializer_list{KSWEEP_ARCHIVE(archive_read_support_format_tar)});
  opened->open(std::move(next_piece));
  return opened;
}

}  // namespace ksweep::graph
