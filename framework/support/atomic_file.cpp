#include "support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <sys/stat.h>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace ksweep {

AtomicFile::AtomicFile(const std::filesystem::path& path)
    : path_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))),
      draft_(path_.parent_path() /
             fmt::format(".{}-{:x}{}", getpid(), std::random_device()(), draft_extension)) {
  if (exists(path_) && !is_regular_file(path_)) {
    errno = is_directory(path_) ? EISDIR : EEXIST;
    fail();
  }
  // A nameless file leaves nothing behind even after kill -9, but NFS has none.
  descriptor_ = open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ >= 0 && access("/proc/self/fd", X_OK) == 0) return;
  if (descriptor_ >= 0) close(descriptor_);
  is_nameless_ = false;
  descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::sync() {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void AtomicFile::commit() {
  if (struct stat old{}; stat(path_.c_str(), &old) == 0)
    fchmod(descriptor_, old.st_mode & ALLPERMS);
  finish_draft();
  if (rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void AtomicFile::commit_unless_present() {
  finish_draft();
  if (link(draft_.c_str(), path_.c_str()) == 0 || errno == EEXIST) return;
  // Some file systems have no hard links.
  if (rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void AtomicFile::finish_draft() {
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
  if (is_nameless_ &&
      linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    fail();
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
}

void AtomicFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code reported_below;
  std::filesystem::create_directories(path.parent_path(), reported_below);
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace ksweep
