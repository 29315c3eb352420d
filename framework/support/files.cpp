#include "support/files.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <filesystem>
#include <fstream>

namespace ksweep {

std::optional<std::string> read_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return bytes;
}

std::optional<Mapping> map_file(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return Mapping{{static_cast<const char*>(start), size},
                 {start, [size](void* mapped) { munmap(mapped, size); }}};
}

}  // namespace ksweep
