// Splitting a matrix among machines that do not talk to each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ksweep {

constexpr std::int64_t most_shards = 100'000;

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

// Reads "I/N"; throws UsageError.
Shard parse_shard(const std::string& text);

// For each problem, given its number of points, the shards that take turns at those points. A
// problem is split only if it is more than one shard's fair share.
std::vector<std::vector<std::size_t>> assign_shards(const std::vector<std::size_t>& points,
                                                    std::size_t shard_count);

}  // namespace ksweep
