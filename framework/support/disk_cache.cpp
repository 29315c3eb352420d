// An entry is a table of its parts' lengths, the parts, and a checksum of them and of its own key.
#include "support/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
// Inlined, it uses the compiler's vector unit.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include "support/atomic_file.hpp"
#include "support/environment.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;
using Parts = DiskCache::Parts;

constexpr std::size_t block_bytes = std::size_t{2} << 20;

fs::path folder_of(const std::string& name, const char* variable) {
  const std::string chosen = variable != nullptr ? setting(variable) : "";
  if (!chosen.empty()) return chosen == "off" ? "" : chosen;
  if (!setting("XDG_CACHE_HOME").empty()) return setting("XDG_CACHE_HOME") + "/ksweep/" + name;
  return setting("HOME").empty() ? "" : setting("HOME") + "/.cache/ksweep/" + name;
}

void one_by_one(std::size_t count, const std::function<void(std::size_t)>& task) {
  for (std::size_t i = 0; i < count; ++i) task(i);
}

// A hash of block hashes, so that all cores can work on it.
XXH128_hash_t checksum(std::string_view label, const Parts& parts,
                       const DiskCache::ForEach& for_each) {
  Parts blocks{label};
  for (const std::string_view part : parts) {
    for (std::size_t i = 0; i <= part.size(); i += block_bytes)
      blocks.push_back(part.substr(i, block_bytes));
  }
  std::vector<XXH128_hash_t> hashes(blocks.size());
  for_each(blocks.size(),
           [&](std::size_t i) { hashes[i] = XXH3_128bits(blocks[i].data(), blocks[i].size()); });
  return XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
}

// Removes the entries longest unused until the rest take at most `bytes`. Touches no other file.
void shrink_to(const fs::path& folder, const fs::path& entry_extension, std::uint64_t bytes) {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  std::error_code gone;  // another process may be removing them too
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const fs::path extension = file.path().extension();
    if (extension != entry_extension && extension != AtomicFile::draft_extension) continue;
    const std::uint64_t size = file.file_size(gone);
    if (!gone) entries.emplace_back(file.last_write_time(gone), size, file.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > bytes) fs::remove(path, gone);
  }
}

}  // namespace

DiskCache::DiskCache(const std::string& name, const char* variable, ForEach for_each)
    : folder_(folder_of(name, variable)), for_each_(for_each ? std::move(for_each) : one_by_one) {}

std::string DiskCache::key_of(std::string_view label, const Parts& parts) const {
  const XXH128_hash_t hash = checksum(label, parts, for_each_);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<DiskCache::Entry> DiskCache::load(const std::string& key,
                                                std::size_t part_count) const {
  const int descriptor =
      is_on() ? open(path_of(key).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (descriptor < 0) return std::nullopt;
  Entry entry{.file = map_file(descriptor).value_or(Mapping{})};
  close(descriptor);

  std::string_view rest = entry.file.bytes;
  std::vector<std::uint64_t> lengths(part_count);
  const std::size_t table_bytes = part_count * sizeof(std::uint64_t);
  if (rest.size() < table_bytes) return std::nullopt;
  std::memcpy(lengths.data(), rest.data(), table_bytes);
  rest.remove_prefix(table_bytes);
  for (const std::uint64_t length : lengths) {
    if (length > rest.size()) return std::nullopt;
    entry.parts.push_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  const XXH128_hash_t sum = checksum(key, entry.parts, for_each_);
  if (rest != bytes_of(std::span(&sum, 1))) return std::nullopt;
  return entry;
}

void DiskCache::mark_used(const std::string& key) const {
  std::error_code read_only;
  fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), read_only);
}

std::optional<std::string> DiskCache::store(const std::string& key, const Parts& parts,
                                            std::optional<Limit> limit) const {
  if (!is_on()) return "the cache is off";
  try {
    write(key, parts, limit);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void DiskCache::write(const std::string& key, const Parts& parts,
                      std::optional<Limit> limit) const {
  std::vector<std::uint64_t> lengths;
  std::uint64_t size = sizeof(XXH128_hash_t);
  for (const std::string_view part : parts) {
    lengths.push_back(part.size());
    size += sizeof(std::uint64_t) + part.size();
  }
  if (limit && size > limit->bytes) {
    throw std::runtime_error(fmt::format("it is larger than {} allows", limit->variable));
  }
  const fs::path path = path_of(key);
  fs::create_directories(folder_);
  if (limit) shrink_to(folder_, path.extension(), limit->bytes - size);
  if (size > fs::space(folder_).available / 2) throw std::runtime_error("the disk is nearly full");

  AtomicFile file(path);
  file.write(bytes_of<std::uint64_t>(lengths));
  for (const std::string_view part : parts) file.write(part);
  const XXH128_hash_t sum = checksum(key, parts, for_each_);
  file.write(bytes_of(std::span(&sum, 1)));
  file.commit();
  // Others may have stored theirs meanwhile.
  if (limit) shrink_to(folder_, path.extension(), limit->bytes);
}

}  // namespace ksweep
