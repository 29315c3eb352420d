#include "mapped_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "ksweep/graph/errors.hpp"

namespace ksweep::graph {

MappedFile::MappedFile(const std::string& path) {
  const auto fail = [&](const char* cause) {
    throw InputError(fmt::format("{}: {}", path, cause));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file && errno == ENOENT) {
    fail("no such file; a graph is a file, or kron:N, uniform:N or grid:ROWSxCOLUMNS");
  }
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail(std::strerror(errno));
  if (S_ISDIR(status.st_mode)) fail("this is a folder; name the graph file in it");
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) fail("this is not a file or a pipe");

  mapping_ = map_file(fileno(file.get()));
  if (mapping_) return;
  constexpr size_t step = 1 << 20;
  for (size_t got = step; got == step;) {
    const size_t filled = copy_.size();
    copy_.resize(filled + step);
    got = std::fread(copy_.data() + filled, 1, step, file.get());
    copy_.resize(filled + got);
  }
  if (std::ferror(file.get()) != 0) fail(std::strerror(errno));
}

}  // namespace ksweep::graph
