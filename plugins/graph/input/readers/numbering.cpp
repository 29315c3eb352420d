#include "readers/numbering.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>

#include "readers/fields.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

template <class Map>
void map_ends(std::vector<EdgeBatch>& batches, const Map& map) {
  parallel_for(batches.size(), [&](size_t i) {
    for (Edge& edge : batches[i].edges) edge = {map(edge.from), map(edge.to)};
  });
}

void check_vertex_count(uint64_t count) {
  if (count > max_vertex_count) refuse({}, "more than {} vertices, the limit", max_vertex_count);
}

Vertex highest_id(const std::vector<EdgeBatch>& batches) {
  std::vector<Vertex> highest(batches.size() + 1);
  parallel_for(batches.size(), [&](size_t i) {
    Vertex id = 0;
    for (const Edge edge : batches[i].edges) id = std::max({id, edge.from, edge.to});
    highest[i] = id;
  });
  return std::ranges::max(highest);
}

Array<uint64_t> bitmap_of_ids(const std::vector<EdgeBatch>& batches, Vertex highest) {
  Array<uint64_t> bitmap(highest / 64 + 1, 0);
  const auto mark = [words = bitmap.data()](Vertex id) {
    const std::atomic_ref word(words[id / 64]);
    const uint64_t bit = uint64_t{1} << id % 64;
    if ((word.load(std::memory_order_relaxed) & bit) == 0) word |= bit;
  };
  parallel_for(batches.size(), [&](size_t i) {
    for (const Edge edge : batches[i].edges) {
      mark(edge.from);
      mark(edge.to);
    }
  });
  return bitmap;
}

}  // namespace

std::optional<VertexNames> renumber_dense(std::vector<EdgeBatch>& batches) {
  const Vertex highest = highest_id(batches);
  if (highest > 32 * count_edges(batches) + (1 << 20)) return std::nullopt;
  const Array<uint64_t> bitmap = bitmap_of_ids(batches, highest);

  VertexNames names;
  Array<Vertex> ids_before(bitmap.size());
  uint64_t count = 0;
  for (size_t word = 0; word < bitmap.size(); ++word) {
    if (count == 0) names.first = word * 64 + std::countr_zero(bitmap[word]);
    ids_before[word] = static_cast<Vertex>(count);
    count += std::popcount(bitmap[word]);
  }
  check_vertex_count(count);
  names.count = static_cast<Vertex>(count);
  if (names.first + count == highest + 1UL) {
    if (names.first > 0)
      map_ends(batches, [first = Vertex(names.first)](Vertex id) { return id - first; });
    return names;
  }

  names.numbers.reserve(count);
  for (size_t word = 0; word < bitmap.size(); ++word) {
    for (uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
      names.numbers.push_back(word * 64 + std::countr_zero(bits));
    }
  }
  map_ends(batches, [&](Vertex id) -> Vertex {
    return ids_before[id / 64] + std::popcount(bitmap[id / 64] & ((uint64_t{1} << id % 64) - 1));
  });
  return names;
}

void NameTable::Shard::grow() {
  std::vector<Slot> larger(2 * slots.size());
  for (const Slot slot : slots) {
    if (slot.place == 0) continue;
    size_t i = slot.hash;
    while (larger[i &= larger.size() - 1].place != 0) ++i;
    larger[i] = slot;
  }
  slots = std::move(larger);
}

uint32_t NameTable::Shard::place_of(std::string_view name, uint32_t hash) {
  if (2 * names.size() >= slots.size()) grow();
  for (size_t i = hash;; ++i) {
    Slot& slot = slot_at(i);
    if (slot.place == 0) {
      check_vertex_count(names.size() * shard_count / 2);
      names.emplace_back(name);
      slot = {hash, static_cast<uint32_t>(names.size())};
    }
    if (slot.hash == hash && names[slot.place - 1] == name) return slot.place;
  }
}

std::vector<Vertex> NameTable::tickets(const std::vector<std::string_view>& names) {
  struct Request {
    uint32_t hash, index;
  };
  std::vector<std::vector<Request>> requests(shard_count);
  for (uint32_t i = 0; i < names.size(); ++i) {
    const uint64_t hash = std::hash<std::string_view>()(names[i]);
    requests[hash % shard_count].push_back({static_cast<uint32_t>(hash / shard_count), i});
  }
  std::vector<Vertex> result(names.size());
  // Threads start at different shards, so that they do not queue.
  const uint32_t first = shard_count * omp_get_thread_num() / omp_get_num_threads();
  for (uint32_t turn = 0; turn < shard_count; ++turn) {
    const uint32_t number = (first + turn) % shard_count;
    Shard& shard = shards_[number];
    const std::scoped_lock lock(shard.mutex);
    for (const auto [hash, index] : requests[number]) {
      __builtin_prefetch(&shard.slot_at(hash));
      __builtin_prefetch(&names[index]);
    }
    for (const auto [hash, index] : requests[number]) {
      const uint32_t place = shard.slot_at(hash).place;
      if (place != 0) __builtin_prefetch(&shard.names[place - 1]);
      __builtin_prefetch(names[index].data());
    }
    for (const auto [hash, index] : requests[number]) {
      result[index] = (shard.place_of(names[index], hash) - 1) * shard_count + number;
    }
  }
  return result;
}

// Returns the distinct keys in order, and turns each ticket into its key's place among them.
template <class Key, class MakeKey>
std::vector<Key> NameTable::sort_names(std::vector<EdgeBatch>& batches, MakeKey make_key) {
  std::vector<std::pair<Key, Vertex>> tickets;
  size_t longest_shard = 0;
  for (uint32_t shard = 0; shard < shard_count; ++shard) {
    std::vector<std::string> names = std::move(shards_[shard].names);
    longest_shard = std::max(longest_shard, names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      tickets.emplace_back(make_key(names[i]), i * shard_count + shard);
    }
  }
  check_vertex_count(tickets.size());
  std::sort(tickets.begin(), tickets.end());
  std::vector<Key> keys;
  Array<Vertex> vertex_of(longest_shard * shard_count);
  for (auto& [key, ticket] : tickets) {
    if (keys.empty() || keys.back() != key) keys.push_back(std::move(key));
    vertex_of[ticket] = static_cast<Vertex>(keys.size() - 1);
  }
  map_ends(batches, [&](Vertex ticket) { return vertex_of[ticket]; });
  return keys;
}

VertexNames NameTable::renumber(std::vector<EdgeBatch>& batches) {
  const bool all_numbers = std::ranges::all_of(shards_, [](const Shard& shard) {
    return std::ranges::all_of(shard.names,
                               [](const auto& name) { return to_id(name).has_value(); });
  });
  VertexNames names;
  if (all_numbers) {
    const auto ids = sort_names<uint64_t>(batches, [](std::string& name) { return *to_id(name); });
    names.numbers.assign(ids.begin(), ids.end());
  } else {
    names.words =
        sort_names<std::string>(batches, [](std::string& name) { return std::move(name); });
  }
  names.count = static_cast<Vertex>(names.numbers.size() + names.words.size());
  return names;
}

}  // namespace ksweep::graph
