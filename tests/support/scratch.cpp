#include "support/scratch.hpp"

#include <fstream>
#include <sstream>

namespace ksweep::test {

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const std::filesystem::path file = root() / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace ksweep::test
