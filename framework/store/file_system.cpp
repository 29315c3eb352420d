#include "store/file_system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// 0 if it got a lock, or could not try. SQLite never locks a file's first byte.
int locking_error(int file) {
  if (file < 0) return 0;
  struct flock first_byte{};
  first_byte.l_type = F_RDLCK;
  first_byte.l_len = 1;
  const int error = fcntl(file, F_SETLK, &first_byte) == 0 ? 0 : errno;
  close(file);
  return error;
}

int locking_error_near(const std::string& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) return locking_error(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  std::string probe = folder / ".ksweep-XXXXXX.db";
  const int file = mkostemps(probe.data(), 3, O_CLOEXEC);
  const int error = locking_error(file);
  if (file >= 0) unlink(probe.c_str());
  return error;
}

}  // namespace

bool is_shared_file_system(unsigned long type) {
  constexpr std::array<std::uint32_t, 13> shared{
      0x6969,      // NFS
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x65735546,  // FUSE, as Google Drive on Colab
      0x517B,      // SMB
      0xFF534D42,  // CIFS
      0xFE534D42,  // SMB2
      0x00C36400,  // Ceph
      0x19830326,  // BeeGFS
      0x18031977,  // WekaFS
      0xAAD7AAEA,  // PanFS
      0x5346414F,  // AFS
      0x01021997,  // 9P, as Windows drives in WSL
  };
  return std::ranges::count(shared, static_cast<std::uint32_t>(type)) != 0;
}

// SQLite takes ENOLCK for another process's lock, and waits.
std::string why_no_locks(const std::string& path) {
  const int error = locking_error_near(path);
  if (error != ENOSYS && error != ENOLCK && error != EOPNOTSUPP && error != EINVAL) return "";
  return fmt::format(
      "{} is on a file system without file locks ({}), where writing could damage it; name a "
      "place on another with --db or KSWEEP_DB, or have it mounted with locks (Lustre: -o flock; "
      "NFS: a running lockd)",
      path, std::strerror(error));
}

}  // namespace ksweep
