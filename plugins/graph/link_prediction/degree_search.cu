// Each vertex, by falling degree, is paired with the later ones until even a partner with no common
// neighbour would lose. A round takes as many of those pairs as the pool has room for, or more
// while few of them get into it.
#include "degree_search.cuh"

#include <algorithm>

#include "block_scan.cuh"

namespace ksweep::graph::link_prediction {
namespace {

constexpr unsigned rows_per_round = 1024;
constexpr std::uint64_t most_pairs_per_place = 4096;
// A thread counts the common neighbours in a list of this length, and a team those in a longer.
constexpr Vertex most_counted_alone = 32;
// In place of a link's row: its score is exact, and no longer a bound.
constexpr Vertex counted = ~Vertex{0};

struct Round {
  HubSets hubs;
  Scorer scorer;
  PoolView pool;
  PairCursor first;
  std::uint64_t pairs;
  std::uint64_t* starts;  // of each row's pairs among the round's, and their end

  __device__ Vertex first_partner(Vertex row) const {
    return row == first.row ? first.partner : row + 1;
  }

  // The pair's link if it had no common neighbour. It worsens as the row or the partner rises.
  __device__ Link bound(Vertex row, Vertex partner) const {
    const Vertex v = hubs.order[row];
    const Vertex w = hubs.order[partner];
    return {scorer(0, hubs.graph.degree(v), hubs.graph.degree(w)), min(v, w), max(v, w)};
  }

  __device__ Vertex count_partners(Vertex row) const {
    Vertex low = first_partner(row);
    for (Vertex high = hubs.graph.vertex_count; low < high;) {
      const Vertex middle = low + (high - low) / 2;
      const Link link = bound(row, middle);
      if (pool.admits(link) && (link.score > 0 || scorer.measure == Measure::total_neighbors)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - first_partner(row);
  }
};

// One block, with a thread a row. The next round's row is the vertex count if none is needed.
__global__ void __launch_bounds__(rows_per_round) plan_round(Round round, PairCursor* next) {
  const unsigned thread = thread_in_block();
  const Vertex row = round.first.row + thread;
  const Vertex partners = round.count_partners(row);
  const auto [before, total] = scan_block(partners);
  round.starts[thread] = before;
  if (before <= round.pairs && round.pairs < before + partners) {
    *next = {row, static_cast<Vertex>(round.first_partner(row) + (round.pairs - before))};
  }
  if (thread != rows_per_round - 1) return;
  round.starts[rows_per_round] = total;
  if (total <= round.pairs)
    *next = {partners == 0 ? round.hubs.graph.vertex_count : row + 1, row + 2};
}

__global__ void offer_pairs(Round round) {
  for (const std::uint64_t i : grid_stride(min(round.starts[rows_per_round], round.pairs))) {
    const unsigned index = count_below(round.starts + 1, rows_per_round, i + 1);
    const Vertex row = round.first.row + index;
    const auto partner = static_cast<Vertex>(round.first_partner(row) + (i - round.starts[index]));
    const NeighbourSet longer = round.hubs.at(row);
    const VertexList shorter = round.hubs.at(partner).list;
    const bool counts =
        round.scorer.measure == Measure::total_neighbors && shorter.size <= most_counted_alone;
    Link link = round.bound(row, partner);
    if (counts) {
      for (const Vertex v : shorter) link.score -= longer.contains(v);
    }
    if (!round.pool.admits(link) || longer.contains(round.hubs.order[partner])) continue;
    if (!round.pool.offer(link, counts ? counted : row)) return;
  }
}

// A team takes a new link, and looks up the shorter list in the longer.
__global__ void subtract_common_neighbours(HubSets hubs, PoolView pool) {
  const Team team;
  for (const std::size_t i : team.grid_tasks(min(*pool.count, pool.capacity) - pool.kept)) {
    Link& link = pool.links[pool.kept + i];
    const Vertex row = pool.rows[pool.kept + i];
    if (row == counted) continue;
    const NeighbourSet longer = hubs.at(row);
    const VertexList shorter = hubs.graph.neighbours(link.a ^ link.b ^ hubs.order[row]);
    Vertex common = 0;
#pragma unroll 4
    for (const Vertex j : team.share(shorter.size)) common += longer.contains(shorter[j]);
    common = team.sum(common);
    if (team.is_leader()) link.score -= common;
  }
}

}  // namespace

DegreeSearch::DegreeSearch(Run& run, const Csr& graph, const Scorer& scorer)
    : scorer_(scorer),
      order_(by_falling_degree(run, graph)),
      hubs_(run, graph, order_.data(),
            scorer.measure == Measure::total_neighbors ? rows_per_round : 0),
      starts_(rows_per_round + 1) {}

void DegreeSearch::operator()(Run& run, DevicePool& pool) const {
  std::uint64_t pairs_per_place = 1;  // of the room in the pool
  for (PairCursor first{0, 1}; first.row < order_.size();) {
    const std::uint64_t kept = pool.count();
    const std::uint64_t room = pool.capacity() - kept;
    const std::uint64_t pairs = room * pairs_per_place;
    const Round round{hubs_.sets(), scorer_, pool.view(), first, pairs, starts_.data()};
    run.launch({.grid = 1, .block = rows_per_round}, plan_round, round, next_);
    run.launch(offer_pairs, round);
    if (scorer_.measure == Measure::total_neighbors)
      run.launch(subtract_common_neighbours, round.hubs, round.pool);
    if (!pool.trim(run)) {
      pairs_per_place /= 4;
      continue;
    }
    first = read_element(run, next_.data());
    if (pool.offered() - kept < room / 8 && pairs_per_place < most_pairs_per_place)
      pairs_per_place *= 4;
  }
}

}  // namespace ksweep::graph::link_prediction
