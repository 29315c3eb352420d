#include "slicing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace contraction {
namespace {

// Each result takes the first gap that holds it, and is given up when it has been used.
void place_results(SlicedOrder& sliced) {
  const std::size_t inputs = sliced.piece.tensors.size();
  std::map<double, double> ends_by_start;
  sliced.offsets.clear();
  sliced.workspace = sliced.multiplications = sliced.cost = 0;
  for (const Pair& pair : sliced.order) {
    const double size = sliced.piece.size(pair.kept);
    // cuBLAS is quicker on aligned matrices.
    const double alignment = size < 4096 ? 1 : 64;
    double start = 0;
    for (const auto& [taken, end] : ends_by_start) {
      if (taken - start >= size) break;
      start = std::ceil(end / alignment) * alignment;
    }
    ends_by_start[start] = start + size;
    sliced.offsets.push_back(start);
    sliced.workspace = std::max(sliced.workspace, start + size);
    for (const std::size_t used : {pair.left, pair.right}) {
      if (used != Pair::none && used >= inputs) ends_by_start.erase(sliced.offsets[used - inputs]);
    }
    sliced.multiplications += sliced.slices * sliced.piece.size(pair.all);
    sliced.cost += sliced.slices * cost_of_pair(sliced.piece.size(pair.all), size);
  }
}

// A sum over the pairs, and for each index the part that comes from the pairs that have it.
struct Shares {
  double total = 0;
  std::map<Index, double> by_index;

  void add(const Indices& indices, double amount) {
    total += amount;
    for (const Index index : indices) by_index[index] += amount;
  }
  // The fraction of the total that remains in a slice.
  double after_cut(Index index, double pieces) {
    return 1 - by_index[index] / total * (1 - 1 / pieces);
  }
};

// Cuts the index that shrinks the large results most for the work that it adds. False if none can
// be.
bool cut_once(SlicedOrder& sliced, bool needs_room) {
  Shares work;
  Shares room;
  for (const Pair& pair : sliced.order) {
    work.add(pair.all, sliced.piece.size(pair.all));
    room.add(pair.kept, std::pow(sliced.piece.size(pair.kept) / sliced.workspace, 2));
  }
  std::uint64_t* best = nullptr;
  double best_worth = 0;
  for (const auto& [index, share] : work.by_index) {
    std::uint64_t& extent = sliced.piece.extents[index];
    const auto pieces = static_cast<double>(least_factor(extent));
    if (extent == 1 || sliced.slices * pieces > most_slices) continue;
    const double gain = needs_room ? -std::log(room.after_cut(index, pieces)) : 1;
    const double loss = std::log(pieces * work.after_cut(index, pieces)) + 0.02 * std::log(pieces);
    // Among equals, the longest index keeps the products square.
    const double worth = gain / loss * (1 + 1e-6 * std::log(extent));
    if (worth > best_worth) {
      best_worth = worth;
      best = &extent;
    }
  }
  if (best == nullptr) return false;
  sliced.slices *= static_cast<double>(least_factor(*best));
  *best /= least_factor(*best);
  place_results(sliced);
  return true;
}

}  // namespace

std::uint64_t least_factor(std::uint64_t number) {
  for (std::uint64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return factor;
  }
  return number;
}

std::optional<SlicedOrder> choose_slicing(const Network& network, const std::vector<Order>& orders,
                                          SlicingGoal goal) {
  std::optional<SlicedOrder> best;
  for (const Order& order : orders) {
    SlicedOrder sliced{.order = order, .piece = network};
    place_results(sliced);
    const auto needs_room = [&] { return sliced.workspace > goal.workspace; };
    while ((needs_room() || sliced.slices < goal.least_slices) && cut_once(sliced, needs_room())) {
    }
    if (!needs_room() && (!best || sliced.cost < best->cost)) best = std::move(sliced);
  }
  return best;
}

}  // namespace contraction
