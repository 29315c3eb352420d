#include "store/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/errors.hpp"
#include "support/atomic_file.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

bool is_sqlite_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  std::array<char, 15> start{};
  return file && std::fread(start.data(), start.size(), 1, file.get()) == 1 &&
         std::string_view(start.data(), start.size()) == "SQLite format 3";
}

// SQLite keeps recent results in files beside a database, and would read any that it found there.
bool is_part_of_database(const fs::path& path) {
  std::error_code ignored;
  for (const std::string_view suffix : {"", "-wal", "-shm", "-journal"}) {
    const std::string_view name = path.native();
    if (!name.ends_with(suffix)) continue;
    const fs::path database = name.substr(0, name.size() - suffix.size());
    if (fs::is_regular_file(database, ignored) && is_sqlite_file(database)) return true;
  }
  return false;
}

// Behind a FILE, through which no exception may pass.
struct Draft {
  AtomicFile file;
  std::error_code error;

  static ssize_t write(void* self, const char* bytes, std::size_t count) {
    Draft& draft = *static_cast<Draft*>(self);
    try {
      draft.file.write({bytes, count});
      return static_cast<ssize_t>(count);
    } catch (const std::system_error& failure) {
      draft.error = failure.code();
      return 0;
    }
  }
};

}  // namespace

OutputFile::OutputFile(std::string path) : name_(std::move(path)) {
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("cannot write '{}': {}", name_, why));
  };
  if (name_.empty()) refuse("the name is empty; give a file's name");
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(name_), error);
  if (error) refuse(error.message() + "; name another file");
  const fs::file_status status = fs::status(name_, error);
  if (!target_.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    refuse("it is a folder or a device; name a file");
  }
  if (is_part_of_database(target_)) refuse("it belongs to a database; name another file");
  if (!fs::is_directory(target_.parent_path(), error)) {
    refuse(fmt::format("there is no folder {}; create it first", target_.parent_path().native()));
  }
  if (access(target_.parent_path().c_str(), W_OK) != 0 ||
      (access(target_.c_str(), W_OK) != 0 && errno != ENOENT)) {
    refuse(std::string(std::strerror(errno)) + "; name another file");
  }
}

void make_output_folder(const std::string& path) {
  std::error_code error;
  const bool is_taken = is_part_of_database((fs::path(path) / "").parent_path());
  if (!is_taken) fs::create_directories(path, error);
  if (!is_taken && !error) return;
  throw UsageError(fmt::format("cannot make the folder '{}': {}; name another", path,
                               is_taken ? "the name belongs to a database" : error.message()));
}

void OutputFile::write(std::string_view bytes) const {
  stream([&](std::FILE* out) {
    if (!bytes.empty()) std::fwrite(bytes.data(), 1, bytes.size(), out);
  });
}

void OutputFile::stream(const std::function<void(std::FILE*)>& produce) const {
  try {
    Draft draft{AtomicFile(target_)};
    {
      const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(
          fopencookie(&draft, "w", {.write = Draft::write}), std::fclose);
      if (!out) throw std::system_error(errno, std::generic_category());
      produce(out.get());
    }
    if (draft.error) throw std::system_error(draft.error);
    draft.file.sync();
    draft.file.commit();
  } catch (const std::system_error& error) {
    throw StoreError(fmt::format("cannot write '{}': {}; free some space, or name another place",
                                 name_, error.code().message()));
  }
}

}  // namespace ksweep
