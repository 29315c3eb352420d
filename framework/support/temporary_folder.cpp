#include "support/temporary_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/usage_error.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A worker that is killed on a time-out cannot clean up, but it does lose its lock. An empty folder
// may be one whose maker is about to lock it.
void remove_abandoned_folders(const fs::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const int folder = open_folder(entry.path());
    if (folder < 0) continue;
    struct stat status{};
    if (fstat(folder, &status) == 0 && status.st_uid == getuid() && !fs::is_empty(entry, ignored) &&
        flock(folder, LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(entry, ignored);
    }
    close(folder);
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder(const std::string& purpose) {
  const std::string prefix = "ksweep-" + purpose + "-";
  std::error_code missing;
  const fs::path parent = fs::temp_directory_path(missing);
  std::string name = missing ? "" : fs::absolute(parent) / (prefix + "XXXXXX");
  if (missing || mkdtemp(name.data()) == nullptr) {
    throw UsageError("cannot make a temporary folder; set TMPDIR to one that can be written");
  }
  remove_abandoned_folders(parent, prefix);
  path_ = name;
  lock_ = open_folder(path_);
  flock(lock_, LOCK_EX);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  if (lock_ >= 0) close(lock_);
}

}  // namespace ksweep
