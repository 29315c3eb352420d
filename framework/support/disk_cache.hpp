// What is kept between campaigns to save time. An entry is a fixed number of byte strings, and a
// damaged one counts as missing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include "support/files.hpp"

namespace ksweep {

class DiskCache {
 public:
  using Parts = std::vector<std::string_view>;
  // Calls a task with each number below a count, perhaps on several threads.
  using ForEach = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

  struct Entry {
    Parts parts;
    Mapping file;  // which they point into
  };

  struct Limit {
    std::uint64_t bytes;
    const char* variable;  // that sets it
  };

  // In ksweep/NAME under $XDG_CACHE_HOME or ~/.cache, unless `variable` names another folder or
  // says "off". `for_each` shares out the hashing of large entries.
  explicit DiskCache(const std::string& name, const char* variable = nullptr,
                     ForEach for_each = {});

  bool is_on() const { return !folder_.empty(); }
  std::filesystem::path path_of(const std::string& key) const { return folder_ / key; }
  // 32 hexadecimal digits that stand for the label and the parts.
  std::string key_of(std::string_view label, const Parts& parts) const;

  std::optional<Entry> load(const std::string& key, std::size_t part_count) const;
  // Only a cache with a limit needs this.
  void mark_used(const std::string& key) const;
  // Returns why the entry could not be stored, or else nothing. Under a limit, the entries longest
  // unused make room, of those whose keys have the same extension.
  std::optional<std::string> store(const std::string& key, const Parts& parts,
                                   std::optional<Limit> limit = {}) const;

 private:
  void write(const std::string& key, const Parts& parts, std::optional<Limit> limit) const;

  std::filesystem::path folder_;
  ForEach for_each_;
};

}  // namespace ksweep
