// Keeps large graphs in built form, under a hash of their file's content.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ksweep/graph/load.hpp"

namespace ksweep::graph {

// The cache only saves time: a damaged entry is a miss, and a failure to store one is a note.
class CacheEntry {
 public:
  CacheEntry(std::string_view stored, const std::string& path, const LoadOptions& options);

  std::optional<LoadedGraph> load() const;
  void store(LoadedGraph& loaded) const;

 private:
  std::string key_;  // empty if this file is not to be cached
};

}  // namespace ksweep::graph
