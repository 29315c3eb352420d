#include "plan/source_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "plan/input_error.hpp"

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

// Windows PowerShell writes UTF-16 when output is redirected.
std::string from_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left != 0) throw InputError(whole_file, "cannot read it as UTF-16; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_source_text(const std::string& path) {
  std::string text = read_bytes(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text);
  while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      plain += text[i];
    } else if (text[i + 1] != '\n') {
      plain += '\n';
    }
  }
  return plain;
}

}  // namespace ksweep
