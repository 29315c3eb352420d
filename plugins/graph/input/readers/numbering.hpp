// Gives the ids in an edge list the numbers from 0 up, in rising order of id.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edges.hpp"

namespace ksweep::graph {

// For batches that hold the ids themselves. Gives nothing, and changes nothing, if the ids are so
// sparse that a bitmap of them would outweigh the edges.
std::optional<VertexNames> renumber_dense(std::vector<EdgeBatch>& batches);

// For any other ids: a hash table that threads share, and that hands out a ticket for each name.
class NameTable {
 public:
  // Many names at once take each lock once, and wait for memory together.
  std::vector<Vertex> tickets(const std::vector<std::string_view>& names);

  // For batches that hold tickets. If all names are whole numbers, 7, 07 and 7.0 are one vertex.
  VertexNames renumber(std::vector<EdgeBatch>& batches);

 private:
  static constexpr uint32_t shard_count = 256;

  struct Slot {
    uint32_t hash = 0;
    uint32_t place = 0;  // in `names`, from 1
  };
  struct alignas(128) Shard {
    std::mutex mutex;
    std::vector<Slot> slots = std::vector<Slot>(4);
    std::vector<std::string> names;

    Slot& slot_at(size_t index) { return slots[index & (slots.size() - 1)]; }
    void grow();
    uint32_t place_of(std::string_view name, uint32_t hash);
  };

  template <class Key, class MakeKey>
  std::vector<Key> sort_names(std::vector<EdgeBatch>& batches, MakeKey make_key);

  std::vector<Shard> shards_ = std::vector<Shard>(shard_count);
};

}  // namespace ksweep::graph
