#include "plan/shard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  const std::int64_t index = to_integer(parts.front()).value_or(-1);
  const std::int64_t count = to_integer(parts.back()).value_or(-1);
  if (parts.size() != 2 || index < 0 || index >= count || count > most_shards) {
    throw UsageError(
        fmt::format("--shard takes I/N, with I from 0 to N-1 and N at most {}, as in "
                    "0/4; not '{}'",
                    most_shards, text));
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

// Largest first, each piece to the shard that has least so far (Graham's rule).
std::vector<std::vector<std::size_t>> assign_shards(const std::vector<std::size_t>& points,
                                                    std::size_t shard_count) {
  const std::size_t total = std::accumulate(points.begin(), points.end(), std::size_t{0});
  const std::size_t fair_share = (total + shard_count - 1) / shard_count;
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return points[i]; });

  std::set<std::pair<std::size_t, std::size_t>> load_and_shard;
  for (std::size_t shard = 0; shard < shard_count; ++shard) load_and_shard.emplace(0, shard);
  std::vector<std::vector<std::size_t>> shards(points.size());
  for (const std::size_t problem : order) {
    const std::size_t pieces = (points[problem] + fair_share - 1) / fair_share;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      auto lightest = load_and_shard.extract(load_and_shard.begin());
      shards[problem].push_back(lightest.value().second);
      lightest.value().first += (points[problem] + pieces - 1 - piece) / pieces;
      load_and_shard.insert(std::move(lightest));
    }
  }
  return shards;
}

}  // namespace ksweep
