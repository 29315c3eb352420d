#include "plan/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "plan/input_error.hpp"
#include "support/encoding.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_bytes = 1 << 20;

std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  std::string bytes(most_bytes + 1, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(whole_file,
                     fmt::format("cannot read the experiment: {}", std::strerror(errno)));
  }
  if (bytes.size() > most_bytes) {
    throw InputError(whole_file, "an experiment is at most 1 MiB; write long lists as ranges");
  }
  return bytes;
}

}  // namespace

std::string read_source_text(const std::string& path) {
  const std::string bytes = read_bytes(path);
  std::string storage;
  const auto [text, stopped_at] = decode_text(bytes, storage);
  if (stopped_at) throw InputError(whole_file, "cannot read it as UTF-16; save it as UTF-8");
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      plain += text[i];
    } else if (!text.substr(i + 1).starts_with('\n')) {
      plain += '\n';
    }
  }
  return plain;
}

}  // namespace ksweep
