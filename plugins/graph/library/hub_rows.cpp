#include "ksweep/graph/hub_rows.hpp"

#include <algorithm>

namespace ksweep::graph {
namespace {

constexpr Vertex most_hubs = 65536;  // 256 MB
constexpr std::size_t most_words_per_arc = 4;

// As many as keep the rows well filled: a grid has next to none.
Vertex count_hubs(const Csr& earlier) {
  Vertex count = std::min(earlier.vertex_count, most_hubs);
  while (HubRows::start(count) > most_words_per_arc * earlier.offsets[count]) --count;
  return count;
}

struct HubMemory {
  Vertex count;
  Array<Word> words;

  // With a line to spare, for the prefetch.
  explicit HubMemory(const Csr& earlier)
      : count(count_hubs(earlier)), words(HubRows::start(count) + line_words) {
#pragma omp parallel for schedule(dynamic, line_bits)
    for (Vertex hub = 0; hub < count; ++hub) {
      Word* row = words.data() + HubRows::start(hub);
      std::fill_n(row, HubRows::lines(hub) * line_words, 0);
      for (const Vertex v : earlier.neighbours(hub)) row[v / word_bits] |= bit_of(v);
    }
  }
};

}  // namespace

HubRows make_hub_rows(Run& run, const Csr& earlier) {
  const auto& memory = run.shared<HubMemory>(earlier);
  return {earlier, memory.words.data(), memory.count};
}

}  // namespace ksweep::graph
