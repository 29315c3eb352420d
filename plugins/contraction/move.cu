// A block takes a tile with a side along each of the move's stretches. Finding a place takes
// divisions, so the block does that once for each position on a side, and an element costs three
// look-ups. Writes follow the inner side; the L1 cache serves the reads that cross it.
#include <algorithm>
#include <bit>
#include <ksweep/sdk/device.cuh>

#include "move.hpp"

namespace contraction {
namespace {

constexpr unsigned tile_bits = 11;
constexpr unsigned most_side_bits = 9;
constexpr unsigned most_positions = (1 << most_side_bits) + (1 << (tile_bits - most_side_bits)) + 1;
constexpr unsigned loads_in_flight = 4;

template <class Real, unsigned parts>
struct alignas(parts * sizeof(Real)) Element {
  Real part[parts];
};

struct Side {
  Stretch stretch;
  unsigned bits;  // a tile's side has 2^bits positions
  std::uint64_t tiles;

  __device__ unsigned length() const { return 1U << bits; }

  // Fills `places` for one tile, and returns how many of them are inside the stretch.
  __device__ unsigned locate(const Axis* axes, std::uint64_t tile, Places* places) const {
    const std::uint64_t first = tile << bits;
    const auto count =
        static_cast<unsigned>(std::min<std::uint64_t>(stretch.size - first, length()));
    for (unsigned i = ksweep::thread_in_block(); i < count; i += ksweep::threads_per_block()) {
      places[i] = stretch.locate(axes, first + i);
    }
    return count;
  }
};

struct Tiles {
  Side inner, outer, batch;
  std::uint64_t count;
};

template <class Real, unsigned parts>
__global__ void __launch_bounds__(1024)
    move_tiles(const Element<Real, parts>* __restrict__ from, Element<Real, parts>* __restrict__ to,
               const Axis* __restrict__ axes, Tiles tiles, bool adds) {
  __shared__ Places inners[most_positions];
  Places* outers = inners + tiles.inner.length();
  Places* batches = outers + tiles.outer.length();
  const unsigned threads = ksweep::threads_per_block();
  const unsigned face_bits = tiles.inner.bits + tiles.outer.bits;
  for (std::uint64_t tile = ksweep::block_in_grid(); tile < tiles.count;
       tile += ksweep::blocks_per_grid()) {
    const std::uint64_t row = tile / tiles.inner.tiles;
    const unsigned inner_count = tiles.inner.locate(axes, tile % tiles.inner.tiles, inners);
    const unsigned outer_count = tiles.outer.locate(axes, row % tiles.outer.tiles, outers);
    const unsigned batch_count = tiles.batch.locate(axes, row / tiles.outer.tiles, batches);
    __syncthreads();
    for (unsigned first = ksweep::thread_in_block(); first < batch_count << face_bits;
         first += loads_in_flight * threads) {
      Element<Real, parts> elements[loads_in_flight];
      Element<Real, parts>* targets[loads_in_flight] = {};
#pragma unroll
      for (unsigned n = 0; n < loads_in_flight; ++n) {
        const unsigned at = first + n * threads;
        const unsigned i = at & (tiles.inner.length() - 1);
        const unsigned o = (at >> tiles.inner.bits) & (tiles.outer.length() - 1);
        const unsigned b = at >> face_bits;
        if (i >= inner_count || o >= outer_count || b >= batch_count) continue;
        elements[n] = from[inners[i].from + outers[o].from + batches[b].from];
        targets[n] = to + inners[i].to + outers[o].to + batches[b].to;
      }
#pragma unroll
      for (unsigned n = 0; n < loads_in_flight; ++n) {
        if (targets[n] == nullptr) continue;
        if (adds) {
          const Element<Real, parts> old = *targets[n];
          for (unsigned p = 0; p < parts; ++p) elements[n].part[p] += old.part[p];
        }
        *targets[n] = elements[n];
      }
    }
    __syncthreads();
  }
}

Side side_of(const Stretch& stretch, unsigned free_bits) {
  const unsigned bits = std::min(
      {static_cast<unsigned>(std::bit_width(stretch.size - 1)), free_bits, most_side_bits});
  return {stretch, bits, ((stretch.size - 1) >> bits) + 1};
}

// About square, unless a stretch is short and leaves its share to the others.
Tiles tiles_of(const Move& move) {
  const Side outer = side_of(move.outer, tile_bits - side_of(move.inner, 6).bits);
  const Side inner = side_of(move.inner, tile_bits - outer.bits);
  const Side batch = side_of(move.batch, tile_bits - outer.bits - inner.bits);
  return {inner, outer, batch, inner.tiles * outer.tiles * batch.tiles};
}

template <class Real, unsigned parts>
void launch_as(ksweep::Run& run, const Move& move, const Axis* axes, const std::byte* from,
               std::byte* to) {
  const Tiles tiles = tiles_of(move);
  const auto block_per_tile =
      static_cast<unsigned>(std::min<std::uint64_t>(tiles.count, INT32_MAX));
  run.launch({.grid = run.grid().is_set() ? run.grid() : block_per_tile}, move_tiles<Real, parts>,
             reinterpret_cast<const Element<Real, parts>*>(from),
             reinterpret_cast<Element<Real, parts>*>(to), axes, tiles, move.adds);
}

}  // namespace

void launch_move(const Problem& problem, ksweep::Run& run, const Move& move, const Axis* axes,
                 const std::byte* from, std::byte* to) {
  const auto real = problem.is_single() ? launch_as<float, 1> : launch_as<double, 1>;
  const auto complex = problem.is_single() ? launch_as<float, 2> : launch_as<double, 2>;
  (problem.parts == 1 ? real : complex)(run, move, axes, from, to);
}

}  // namespace contraction
