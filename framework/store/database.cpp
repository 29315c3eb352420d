#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "store/dump_layout.hpp"
#include "store/schema.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

template <class Error = UsageError>
[[noreturn]] void refuse(const std::string& path, const std::string& what) {
  throw Error(
      fmt::format("{} is {}; it was left as it is. Name another file with --db", path, what));
}

void require_known_version(const std::string& path, std::int64_t version) {
  if (version >= 0 && version <= std::ssize(migrations())) return;
  throw NewerDatabase(
      fmt::format("{} was written by a newer ksweep (format {}; this one knows up to "
                  "{}); it was left as it is. Upgrade ksweep, or name another file "
                  "with --db",
                  path, version, migrations().size()));
}

// The newest header may still be in the write-ahead log, where database_exists cannot see it.
void require_known_version(const Connection& database) {
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  require_known_version(database.path(), database.integer("PRAGMA user_version"));
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

bool has_content(const std::string& path) {
  std::error_code missing;
  return fs::file_size(path, missing) > 0 && !missing;
}

// SQLite would read a name such as ":memory:" or "file:x" as something else than a file.
std::string plain_location(const std::string& path) { return fs::absolute(path); }

std::string immutable_location(const std::string& path) {
  std::string uri = "file:";
  for (const unsigned char byte : plain_location(path)) uri += fmt::format("%{:02X}", byte);
  return uri + "?immutable=1";
}

bool wants_wal(const std::string& path) {
  if (const char* chosen = std::getenv("KSWEEP_JOURNAL"); chosen != nullptr && *chosen != '\0') {
    const std::string_view mode = chosen;
    if (mode == "wal" || mode == "delete") return mode == "wal";
    throw UsageError(fmt::format("KSWEEP_JOURNAL must be 'wal' or 'delete', not '{}'", mode));
  }
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 && !is_shared_file_system(system.f_type);
}

// Changing the mode needs the file to itself, and does not wait for that as other statements do.
void set_journal_mode(const Connection& database, const std::string& mode) {
  const std::string pragma = "PRAGMA journal_mode = " + mode;
  for (const Stopwatch waiting;; sqlite3_sleep(5)) {
    const int result = sqlite3_exec(database.handle(), pragma.c_str(), nullptr, nullptr, nullptr);
    if (result == SQLITE_OK) return;
    if (result != SQLITE_BUSY || waiting.seconds() > 60) database.fail();
  }
}

Connection migrated_copy(const Connection& original) {
  Connection copy("", SQLITE_OPEN_READWRITE, original.path(), Connection::Purpose::reading);
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", original.handle(), "main");
  if (backup != nullptr) sqlite3_backup_step(backup, -1);
  if (backup == nullptr || sqlite3_backup_finish(backup) != SQLITE_OK) copy.fail();
  migrate(copy);
  return copy;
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

// Reads the header directly, since merely opening a foreign file with SQLite may change it.
bool database_exists(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path.empty()) throw UsageError("the database's name is empty; give a file's name to --db");
  if (!fs::exists(status)) return false;
  if (!fs::is_regular_file(status)) refuse(path, "a folder or a device, not a database");
  if (!has_content(path)) return false;
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, "not readable by this user");
  std::array<char, 108> header{};
  file.read(header.data(), header.size());
  const auto big_endian = [&](std::size_t offset, std::size_t length) {
    std::uint32_t number = 0;
    for (std::size_t i = 0; i < length; ++i) {
      number = number << 8 | static_cast<unsigned char>(header.at(offset + i));
    }
    return number;
  };
  if (std::string_view(header.data(), header.size()).find(dump::first_line) !=
      std::string_view::npos) {
    throw UsageError(fmt::format(
        "{0} is a dump, not a database; load it with `ksweep merge {0} --db FILE`", path));
  }
  if (!file || std::string_view(header.data(), 15) != "SQLite format 3") {
    refuse<DamagedDatabase>(path, "not a ksweep database, nor any SQLite file");
  }
  const std::uint32_t version = big_endian(60, 4);
  const std::uint32_t owner = big_endian(68, 4);
  const bool has_no_tables = header[100] == 0x0D && big_endian(103, 2) == 0;
  if (owner == 0 && version == 0 && has_no_tables && !has_content(path + "-wal")) return false;
  if (owner != application_id) {
    refuse<DamagedDatabase>(path, "another program's SQLite file, not a ksweep database");
  }
  require_known_version(path, version);
  return true;
}

Connection open_for_writing(const std::string& path) {
  if (!database_exists(path)) {
    std::error_code reported_by_sqlite;
    fs::create_directories(fs::absolute(path).parent_path(), reported_by_sqlite);
  }
  Connection database(plain_location(path), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, path,
                      Connection::Purpose::writing);
  require_known_version(database);
  const bool wal = wants_wal(path);
  // Before WAL, so that the header that database_exists reads is in the file itself.
  if (database.integer("PRAGMA user_version") == 0) migrate(database);
  set_journal_mode(database, wal ? "WAL" : "DELETE");
  database.execute("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768");
  migrate(database);
  return database;
}

Connection open_for_reading(const std::string& path) {
  if (!database_exists(path)) {
    throw UsageError(
        fmt::format("there are no results at {}; run a campaign first, or name the "
                    "database with --db or KSWEEP_DB",
                    path));
  }
  // With write access SQLite can recover from a crash, and tidy the log away when it is the last
  // to leave. In a read-only folder it cannot even make the index that reading a WAL file needs.
  const bool is_frozen = (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0 ||
                          access(path.c_str(), W_OK) != 0) &&
                         !fs::exists(path + "-wal") && !fs::exists(path + "-journal");
  Connection database(is_frozen ? immutable_location(path) : plain_location(path),
                      is_frozen ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI : SQLITE_OPEN_READWRITE,
                      path, Connection::Purpose::reading);
  require_known_version(database);
  if (database.integer("PRAGMA user_version") < std::ssize(migrations())) {
    database = migrated_copy(database);
  }
  database.execute("PRAGMA query_only = ON");
  return database;
}

}  // namespace ksweep
