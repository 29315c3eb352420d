// A row goes to as many threads as its wedges need: one, a warp, the trial's block or the largest
// block. Rounds take ever more rows, so that most are searched under a threshold that is near its
// end.
#include "wedge_search.cuh"

#include <algorithm>
#include <ksweep/graph/renumbered.cuh>

#include "block_search.cuh"

namespace ksweep::graph::link_prediction {
namespace {

constexpr unsigned tier_count = WedgeSearch::tier_count;
// Without a larger hub, the order of degree saves less than it costs.
constexpr Vertex most_unranked_degree = 128;
constexpr Vertex first_rows = 512;
constexpr std::uint64_t most_growth = 32;  // from one round to the next
// A thread weighs a row's middles if they are few, and searches it too if its wedges are few.
constexpr Vertex most_weighed_alone = 32;
constexpr Vertex most_searched_alone = 6;
constexpr std::uint64_t most_wedges_alone = 48;
// With 64 registers a thread, this lets registers and shared memory run out together.
constexpr std::size_t table_bytes_per_thread = 168;

// The rows that wait for each size of block.
struct Tiers {
  Vertex* rows;
  Vertex room;
  std::uint64_t* counts;
  unsigned threads[tier_count];
  unsigned table_words[tier_count];
  unsigned blocks[tier_count];

  __device__ Vertex* queue(unsigned tier) const { return rows + std::size_t{tier} * room; }
  __device__ std::uint64_t* claimed(unsigned tier) const { return counts + tier_count + tier; }
  __device__ void push(unsigned tier, Vertex row) const {
    queue(tier)[atomic_add(counts + tier, 1)] = row;
  }

  // The first tier from `tier` on that would soon be done with the row.
  __device__ unsigned suiting(unsigned tier, bool is_weighted, Vertex partners,
                              std::uint64_t wedges) const {
    // Where rows are few, only their latency counts.
    if (tier + 1 < tier_count && counts[tier] <= 4 * blocks[tier + 1] && wedges > 4 * threads[tier])
      ++tier;
    for (; tier + 1 < tier_count; ++tier) {
      if (wedges <= SumTable::most_wedges(table_words[tier], is_weighted)) break;
      if (partners <= SumTable::most_partners(table_words[tier], is_weighted) &&
          wedges <= 32 * threads[tier]) {
        break;
      }
    }
    return tier;
  }
};

// Merges the middles' lists, with their heads in registers.
__device__ void search_alone(const Wedges& wedges, Row& row, Row::Range partners) {
  constexpr Vertex ended = ~Vertex{0};
  const VertexList middles = row.middles();
  VertexList lists[most_searched_alone];
  Vertex heads[most_searched_alone];
#pragma unroll
  for (unsigned i = 0; i < most_searched_alone; ++i) {
    if (i < middles.size) lists[i] = row.graph().neighbours(middles[i]).from(partners.begin);
    heads[i] = lists[i].size != 0 ? lists[i][0] : ended;
  }
  const std::uint64_t least = row.least_weight();
  while (!row.is_abandoned()) {
    Vertex partner = ended;
#pragma unroll
    for (const Vertex head : heads) partner = min(partner, head);
    if (partner >= partners.end) return;
    std::uint64_t weight = 0;
#pragma unroll
    for (unsigned i = 0; i < most_searched_alone; ++i) {
      if (heads[i] != partner) continue;
      weight += row.weight_of(middles[i]);
      heads[i] = --lists[i].size != 0 ? *++lists[i].data : ended;
    }
    if (weight < least) continue;
    const Link link = row.link(partner, row.graph().degree(partner), weight);
    if (wedges.pool.admits(link)) row.offer(partner, link);
  }
}

// Finishes the row, or returns false.
__device__ bool finish_alone(const Wedges& wedges, Row& row) {
  const VertexList middles = row.middles();
  if (!row.could_win(middles.size * wedges.largest_weight) || row.loses_every_tie()) return true;
  if (middles.size > most_weighed_alone) return false;
  std::uint64_t weight = 0;
  std::uint64_t lengths = 0;
  for (const Vertex middle : middles) {
    weight += row.weight_of(middle);
    lengths += row.graph().degree(middle);
  }
  if (!row.could_win(weight)) return true;
  if (middles.size > most_searched_alone || lengths > most_wedges_alone) return false;
  row.set_finished(true);
  const Row::Range partners = row.choose_partners(weight);
  search_alone(wedges, row, partners);
  return true;
}

__global__ void __launch_bounds__(1024)
    deal_rows(const __grid_constant__ Wedges wedges, const __grid_constant__ Tiers tiers,
              Vertex count, Vertex step) {
  for (const std::size_t i : grid_stride(count)) {
    const auto index = static_cast<Vertex>(i * step);
    if (wedges.finished[index] != 0) continue;
    Row row(wedges, index);
    if (finish_alone(wedges, row)) continue;
    // A push each, so that the compiler can merge a warp's atomics.
#pragma unroll
    for (unsigned tier = 0; tier < tier_count; ++tier) {
      if (tier + 1 < tier_count && row.middles().size > 4 * tiers.threads[tier]) continue;
      tiers.push(tier, index);
      break;
    }
  }
}

__device__ void offer_sums(const Wedges& wedges, Row& row, const Aside& aside,
                           const SumTable& table) {
  const std::uint64_t least = row.least_weight();
  table.drain(least > aside.weight() ? least - aside.weight() : 1,
              [&](Vertex partner, std::uint64_t sum) {
                if (row.is_abandoned()) return;
                const VertexList around = row.graph().neighbours(partner);
                sum += aside.weight();
                Link link = row.link(partner, around.size, sum);
                if (!wedges.pool.admits(link)) return;
                if (const std::uint64_t missing = aside.missing(around, sum - least)) {
                  if (missing > sum - least) return;
                  link = row.link(partner, around.size, sum - missing);
                }
                if (wedges.pool.admits(link)) row.offer(partner, link);
              });
}

__device__ void search_in_block(const Wedges& wedges, const Tiers& tiers, unsigned tier,
                                Vertex index, std::uint64_t* list_memory, unsigned* table_memory) {
  if (__syncthreads_or(thread_in_block() == 0 && wedges.pool.has_overflowed()) != 0) return;
  Row row(wedges, index);
  const bool is_weighted = wedges.is_weighted();
  std::uint64_t weight = 0;
  std::uint64_t lengths = 0;
  for (const Vertex i : block_stride(row.middles().size)) {
    weight += row.weight_of(row.middles()[i]);
    lengths += row.graph().degree(row.middles()[i]);
  }
  weight = is_weighted ? scan_block(weight).total : row.middles().size;
  if (thread_in_block() == 0) row.set_finished(true);
  if (!row.could_win(weight)) return;
  const Row::Range partners = row.choose_partners(weight);
  const Aside aside(row, scan_block(lengths).total);

  const unsigned words = tiers.table_words[tier];
  const unsigned most_partners = SumTable::most_partners(words, is_weighted);
  const unsigned most_wedges = SumTable::most_wedges(words, is_weighted);
  std::uint64_t width = partners.end - partners.begin;
  for (Vertex begin = partners.begin; begin < partners.end;) {
    width = min(width, std::uint64_t{partners.end - begin});
    const Row::Range window{begin, static_cast<Vertex>(begin + width)};
    const WindowLists lists(row, aside, window);
    const bool fits = width <= most_partners;
    // Where counting would only repeat many searches, the wedges are taken to be many.
    const bool counts = !fits || tier + 1 < tier_count || row.middles().size <= threads_per_block();
    const std::uint64_t count = counts ? lists.count_wedges() : most_wedges + 1;
    if (width == partners.end - partners.begin) {
      if (const unsigned other = tiers.suiting(tier, is_weighted, width, count); other != tier) {
        if (thread_in_block() != 0) return;
        row.set_finished(false);
        tiers.push(other, index);
        return;
      }
    }
    if (fits || count <= most_wedges) {
      begin = window.end;
      if (count != 0) {
        const SumTable table(table_memory, words, is_weighted, window, count);
        lists.add_to(table, list_memory);
        offer_sums(wedges, row, aside, table);
      }
      if (begin < partners.end &&
          __syncthreads_or(thread_in_block() == 0 && wedges.pool.has_overflowed()) != 0) {
        return row.set_finished(false);
      }
    }
    // Aims at a table that is three quarters full.
    width = max(width * (most_wedges * 3 / 4) / (count + 1), std::uint64_t{most_partners});
  }
}

__global__ void __launch_bounds__(1024)
    search_rows(const __grid_constant__ Wedges wedges, const __grid_constant__ Tiers tiers,
                unsigned tier) {
  extern __shared__ std::uint64_t memory[];
  const std::uint64_t count = tiers.counts[tier];
  if (block_in_grid() >= count) return;
  unsigned* table =
      reinterpret_cast<unsigned*>(memory) + threads_per_block() * WindowLists::words_per_thread;
  for (const unsigned i : block_stride(tiers.table_words[tier])) table[i] = 0;
  for_each_claimed_by_block(count, tier == 0 ? nullptr : tiers.claimed(tier), [&](std::uint64_t i) {
    search_in_block(wedges, tiers, tier, tiers.queue(tier)[i], memory, table);
  });
}

DeviceArray<Vertex> find_degree_starts(Run& run, const Csr& ranked, Vertex max_degree) {
  return tabulate<Vertex>(run, max_degree + std::size_t{1}, [=] __device__(Vertex degree) {
    Vertex low = 0;
    for (Vertex high = ranked.vertex_count; low < high;) {
      const Vertex middle = low + (high - low) / 2;
      if (ranked.degree(middle) > degree) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  });
}

}  // namespace

WedgeSearch::WedgeSearch(Run& run, const Csr& graph, const Scorer& scorer, Vertex max_degree,
                         std::uint64_t largest_weight)
    : wedges_{},
      launches_{Launch{.block = 32}, Launch{}, Launch{.block = 1024}},
      finished_(graph.vertex_count),
      queued_(std::size_t{tier_count} * graph.vertex_count),
      counters_(2 * tier_count) {
  wedges_.input = graph;
  wedges_.max_degree = max_degree;
  wedges_.scorer = scorer;
  wedges_.largest_weight = largest_weight;
  wedges_.finished = finished_.data();
  if (max_degree > most_unranked_degree) {
    const auto& ranked = run.shared<RenumberedGraph>(run, graph);
    wedges_.ranked = ranked.lists.view();
    wedges_.originals = ranked.originals.data();
    wedges_.places = ranked.places.data();
    degree_starts_ = find_degree_starts(run, wedges_.ranked, max_degree);
    wedges_.degree_starts = degree_starts_.data();
  }

  // Some is left for the kernel's own variables.
  const std::size_t most_bytes = run.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 2048;
  for (unsigned tier = 0; tier < tier_count; ++tier) {
    Launch& launch = launches_[tier];
    const std::size_t threads = (launch.block.is_set() ? launch.block : run.block()).volume();
    const std::size_t list_bytes = threads * WindowLists::words_per_thread * sizeof(unsigned);
    launch.shared_bytes = std::min(
        list_bytes + std::max<std::size_t>(threads, 32) * table_bytes_per_thread, most_bytes);
    table_words_[tier] = (launch.shared_bytes - list_bytes) / sizeof(unsigned);
  }
}

bool WedgeSearch::run_round(Run& run, DevicePool& pool, Vertex count, Vertex step) const {
  Wedges wedges = wedges_;
  wedges.pool = pool.view();
  Tiers tiers{queued_.data(), wedges.input.vertex_count, counters_.data(), {}, {}, {}};
  for (unsigned tier = 0; tier < tier_count; ++tier) {
    const Shape block = launches_[tier].block;
    tiers.threads[tier] = (block.is_set() ? block : run.block()).volume();
    tiers.table_words[tier] = table_words_[tier];
    tiers.blocks[tier] = run.resident_blocks(search_rows, launches_[tier]);
  }
  run.zero(counters_);
  run.launch(deal_rows, wedges, tiers, count, step);
  for (unsigned tier = 0; tier < tier_count; ++tier)
    run.launch(launches_[tier], search_rows, wedges, tiers, tier);
  return pool.trim(run, finished_.data());
}

void WedgeSearch::operator()(Run& run, DevicePool& pool) const {
  run.zero(finished_);
  const Measure measure = wedges_.scorer.measure;
  const bool is_ratio = measure == Measure::jaccard || measure == Measure::overlap;
  const bool is_ranked = wedges_.originals != nullptr;
  // The first rows win the ties of the input's order, and have the highest sums in that of degree.
  // A high ratio may be anywhere.
  const bool spreads = is_ratio && is_ranked;
  std::uint64_t all = wedges_.input.vertex_count;
  for (std::uint64_t rows = first_rows;;) {
    // No ratio is above 1, and a later row of the input would lose the tie.
    if (is_ratio && !is_ranked && pool.threshold().score == 1) all = pool.threshold().a + 1;
    const Vertex step = spreads ? std::max<std::uint64_t>(all / rows, 1) : 1;
    const Vertex count = spreads ? (all - 1) / step + 1 : std::min(rows, all);
    if (!run_round(run, pool, count, step)) continue;
    if (count == all || (is_ratio && !is_ranked && pool.threshold().score == 1)) return;
    // If the rows are alike, the next round fills three quarters of the pool.
    rows = count * std::min(pool.capacity() * 3 / 4 / (pool.count() + 1) + 1, most_growth);
  }
}

}  // namespace ksweep::graph::link_prediction
