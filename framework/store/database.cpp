#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "store/dump_layout.hpp"
#include "store/file_system.hpp"
#include "store/schema.hpp"
#include "support/temporary_folder.hpp"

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

Connection open_by_uri(const std::string& file, const char* options, int flags,
                       const std::string& shown_path) {
  std::string uri = "file:";
  for (const unsigned char byte : plain_location(file)) uri += fmt::format("%{:02X}", byte);
  return {uri + "?" + options, flags | SQLITE_OPEN_URI, shown_path, Connection::Purpose::reading};
}

// Takes no lock, and makes no file beside it.
Connection open_immutable(const std::string& path) {
  return open_by_uri(path, "immutable=1", SQLITE_OPEN_READONLY, path);
}

// sqlite3's .dump leaves out the header's marks, so a restored file is known by its tables. 0 if
// they are those of no format.
std::size_t format_of_tables(const Connection& database) {
  for (std::size_t format = migrations().size(); format > 0; --format) {
    const Connection model = dump::empty_database(database.path(), format);
    const auto is_alike = [&](const std::string& table) {
      return dump::columns_of(database, table) == dump::columns_of(model, table);
    };
    if (std::ranges::all_of(dump::tables_of(model), is_alike)) return format;
  }
  return 0;
}

bool is_restored(const std::string& path) {
  try {
    return format_of_tables(open_immutable(path)) > 0;
  } catch (const UsageError&) {
    return false;
  }
}

// A prepared statement trusts the tables that its connection last saw. Running one looks again.
void refresh_schema(const Connection& database) {
  database.execute("SELECT count(*) FROM sqlite_master");
}

void mark_if_restored(const Connection& database) {
  if (database.integer("PRAGMA user_version") != 0) return;
  const Transaction transaction(database);
  refresh_schema(database);
  if (const std::size_t format = format_of_tables(database); format > 0) {
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 application_id, format));
  }
  transaction.commit();
}

// SQLite would open a read-only file all the same, and leave read-only files beside it that stop
// every later writer.
void require_writable(const std::string& path) {
  std::error_code ignored;
  const std::string file = fs::weakly_canonical(path, ignored);
  const auto is_barred = [](const std::string& name) {
    return access(name.c_str(), W_OK) != 0 && (errno == EACCES || errno == EROFS);
  };
  if (is_barred(file)) {
    throw StoreError(fmt::format(
        "{} is read-only for this user; change its permissions, or name another with --db", path));
  }
  for (const std::string& beside : {file + "-wal", file + "-shm"}) {
    if (!is_barred(beside)) continue;
    fs::permissions(beside, fs::perms::owner_write, fs::perm_options::add, ignored);
    if (!is_barred(beside)) continue;
    throw StoreError(fmt::format(
        "{} is another user's, and keeps this one from writing {}; have them make it writable, or "
        "name another database with --db",
        beside, path));
  }
  if (const std::string why = why_no_locks(path); !why.empty()) throw StoreError(why);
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

Connection temporary_copy(const Connection& original) {
  Connection copy("", SQLITE_OPEN_READWRITE, original.path(), Connection::Purpose::reading);
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", original.handle(), "main");
  if (backup != nullptr) sqlite3_backup_step(backup, -1);
  if (backup == nullptr || sqlite3_backup_finish(backup) != SQLITE_OK) copy.fail();
  return copy;
}

// What a killed writer left, for a reader that may not recover it in place.
Connection recovered_copy(const std::string& file, const std::string& shown_path) {
  const TemporaryFolder folder("recovery");
  const std::string copy = folder.file("copy");
  for (const char* suffix : {"", "-wal", "-journal"}) {
    std::error_code error;
    if (fs::copy_file(file + suffix, copy + suffix, error)) {
      fs::permissions(copy + suffix, fs::perms::owner_write, fs::perm_options::add, error);
    }
    if (error && error != std::errc::no_such_file_or_directory) {
      throw UsageError(
          fmt::format("cannot copy {}{} to read it: {}; check it, and the space in TMPDIR",
                      shown_path, suffix, error.message()));
    }
  }
  const Connection recovered =
      open_by_uri(copy, "vfs=unix-none", SQLITE_OPEN_READWRITE, shown_path);
  recovered.execute("PRAGMA locking_mode = EXCLUSIVE");
  refresh_schema(recovered);
  return temporary_copy(recovered);
}

// With write access and locks SQLite can recover from a crash, and tidy the log away when it is the
// last to leave. Without them it must make no file, which would lock the owner out.
Connection open_as_it_is(const std::string& path) {
  std::error_code reported_by_sqlite;
  const fs::path real = fs::canonical(path, reported_by_sqlite);
  // One that cannot be looked at may hold trials too.
  const auto has = [&](const char* suffix) {
    return access((real.string() + suffix).c_str(), F_OK) == 0 || errno != ENOENT;
  };
  const bool may_write =
      access(real.parent_path().c_str(), W_OK) == 0 && access(real.c_str(), W_OK) == 0;
  const bool joins_writer = (has("-wal") && has("-shm")) || has("-journal");
  if ((may_write || joins_writer) && why_no_locks(path).empty()) {
    return {plain_location(path), SQLITE_OPEN_READWRITE, path, Connection::Purpose::reading};
  }
  return has("-wal") || has("-journal") ? recovered_copy(real, path) : open_immutable(path);
}

}  // namespace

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
  if (owner == 0 && version == 0 && is_restored(path)) return true;
  // Another process may have marked a restored file meanwhile.
  if (owner == 0 && file.seekg(0).read(header.data(), header.size()) &&
      big_endian(68, 4) == application_id) {
    return true;
  }
  if (owner != application_id) {
    refuse<DamagedDatabase>(path, "another program's SQLite file, not a ksweep database");
  }
  require_known_version(path, version);
  return true;
}

Connection open_for_writing(const std::string& path) {
  const bool exists = database_exists(path);
  require_writable(path);
  if (!exists) {
    std::error_code reported_by_sqlite;
    fs::create_directories(fs::absolute(path).parent_path(), reported_by_sqlite);
  }
  Connection database(plain_location(path), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, path,
                      Connection::Purpose::writing);
  require_known_version(database);
  const bool wal = wants_wal(path);
  if (exists) mark_if_restored(database);
  // Before WAL, so that the header that database_exists reads is in the file itself.
  if (database.integer("PRAGMA user_version") == 0) migrate(database);
  set_journal_mode(database, wal ? "WAL" : "DELETE");
  database.execute("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768");
  migrate(database);
  refresh_schema(database);  // another process may have migrated it
  return database;
}

Connection open_for_reading(const std::string& path) {
  if (!database_exists(path)) {
    throw UsageError(
        fmt::format("there are no results at {}; run a campaign first, or name the "
                    "database with --db or KSWEEP_DB",
                    path));
  }
  Connection database = open_as_it_is(path);
  require_known_version(database);
  if (database.integer("PRAGMA user_version") < std::ssize(migrations())) {
    database = temporary_copy(database);
    mark_if_restored(database);
    migrate(database);
  }
  refresh_schema(database);
  database.execute("PRAGMA query_only = ON");
  return database;
}

bool checkpoint(const Connection& database) {
  int logged = 0;
  int moved = 0;
  const int result = sqlite3_wal_checkpoint_v2(database.handle(), nullptr,
                                               SQLITE_CHECKPOINT_PASSIVE, &logged, &moved);
  return result == SQLITE_OK && moved == logged;
}

}  // namespace ksweep
