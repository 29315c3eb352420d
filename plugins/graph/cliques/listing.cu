// A block turns a root's neighbourhood into a bit matrix and lists the cliques in it, as KCGPU does
// (github.com/ssmoha7/KCGPU). A team takes a row, and each lane some of that row's edges, from
// where it goes on alone. From k = 5 on, a warp takes a row to the tensor cores, where there are
// any. Either way the cliques are counted some hundreds a step, so the total cannot overflow.
#include "listing.cuh"

#include "ksweep/graph/degree_order.cuh"
#include "ksweep/graph/device_steps.cuh"
#include "listing_rows.cuh"
#include "listing_tiles.cuh"

namespace ksweep::graph::cliques {
namespace {

constexpr std::size_t most_shared_words = 6000;  // within the 48 KB that every GPU has
constexpr Vertex most_listed_members = 24576;    // of a block: 48 KB more, where there are tiles

// Odd, so that different rows start in different banks.
KSWEEP_HOST_DEVICE unsigned stride_for(Vertex columns) { return words_for(columns) | 1; }
KSWEEP_HOST_DEVICE std::size_t matrix_words(Vertex columns) {
  return std::size_t{columns} * stride_for(columns);
}

template <unsigned k>
__device__ std::uint64_t count_share(const Team& team, const EdgeTest& test, VertexList columns,
                                     Share share, Word* memory,
                                     [[maybe_unused]] std::uint16_t* members,
                                     [[maybe_unused]] Vertex members_per_warp) {
  const BitMatrix matrix{memory, stride_for(columns.size)};
  for (const Vertex i : team.block_tasks(columns.size)) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(matrix.row(i));
    const unsigned words = k > 4 ? matrix.stride : i / word_bits + 1;
    for (const unsigned byte : team.share<unsigned>(words * sizeof(Word))) {
      bytes[byte] = test.earlier_byte(columns[i], columns.first(i), byte);
    }
  }
  __syncthreads();

  std::uint64_t count = 0;
  const Vertex rows = (columns.size - share.part + share.parts - 1) / share.parts;
  const auto row = [&](Vertex i) { return columns.size - 1 - (i * share.parts + share.part); };
#ifdef KSWEEP_HAS_BIT_TILES
  if constexpr (k > 4) {
    if (columns.size + tile_height <= members_per_warp) {
      const Team warp(32);
      for (const Vertex i : warp.block_tasks(rows)) {
        count += count_in_row_by_tiles<k>(matrix, row(i),
                                          members + warp.index_in_block() * members_per_warp);
      }
      return count;
    }
  }
#endif
  Word lane_bits = Word{1} << team.lane();
  for (unsigned width = team.size(); width < word_bits; width *= 2) lane_bits |= lane_bits << width;
  for (const Vertex i : team.block_tasks(rows)) count += count_in_row<k>(matrix, row(i), lane_bits);
  return count;
}

template <unsigned k>
__global__ void __launch_bounds__(1024)
    list_cliques(EdgeTest test, const Share* shares, std::size_t share_count, MatrixRoom room,
                 std::uint64_t* claimed, Answer* answer) {
  extern __shared__ Word shared_matrix[];
  auto* members = reinterpret_cast<std::uint16_t*>(shared_matrix + room.shared_words);
  const Team team;
  std::uint64_t count = 0;
  for_each_claimed_by_block(share_count, claimed, [&](std::uint64_t index) {
    const Share share = shares != nullptr ? shares[index] : Share{static_cast<Vertex>(index), 0, 1};
    const VertexList columns = test.earlier.neighbours(share.root);
    if (columns.size <= most_for_eight) return;
    // Two calls, so that the first is compiled for shared memory.
    if (matrix_words(columns.size) <= room.shared_words) {
      count +=
          count_share<k>(team, test, columns, share, shared_matrix, members, room.members_per_warp);
    } else {
      Word* piece = room.overflow + block_in_grid() * room.overflow_words;
      count += count_share<k>(team, test, columns, share, piece, members, room.members_per_warp);
    }
  });
  add_to_total(&answer->count, count);
}

// A guess at a root's work, capped so that sums of it stay within 64 bits.
__device__ std::uint64_t work_of(Vertex columns, unsigned k) {
  std::uint64_t work = 1;
  for (unsigned i = 2; i < k; ++i) work *= min(columns, 512U);
  return work;
}

// The longest lists come first. A root is split if it would keep one of `blocks` blocks busy for
// long after the others.
DeviceArray<Share> make_shares(Run& run, const Roots& roots, std::size_t blocks) {
  const Csr lists = roots.lists.graph;
  const unsigned k = roots.k;
  const DeviceArray<Vertex> order = by_falling_degree(run, lists);
  const Vertex* root = order.data();
  const Vertex count = roots.lists.above_eight;
  // Each part fills the whole matrix, which is most of the work up to k = 4.
  if (k <= 4) {
    return tabulate<Share>(run, count, [=] __device__(Vertex i) { return Share{root[i], 0, 1}; });
  }

  const std::uint64_t work =
      sum_over(run, count, [=] __device__(Vertex i) { return work_of(lists.degree(root[i]), k); });
  const std::uint64_t share_work = work / (blocks * 2) + 1;
  const Offsets offsets = offsets_from_sizes(run, count, [=] __device__(Vertex i) {
    const Vertex columns = lists.degree(root[i]);
    const std::uint64_t most_parts = min(columns / 32, 1024U);
    const std::uint64_t more_parts = work_of(columns, k) / share_work;
    return 1 + (more_parts < most_parts ? more_parts : most_parts);
  });
  const std::uint64_t* starts = offsets.starts.data();
  return tabulate_pieces<Share>(run, offsets, [=] __device__(Vertex i, Vertex part) {
    return Share{root[i], static_cast<std::uint16_t>(part),
                 static_cast<std::uint16_t>(starts[i + 1] - starts[i])};
  });
}

}  // namespace

HeavyListing::HeavyListing(Run& run, const Roots& roots)
    : kernel_(
          with_constant_k(roots.k, [](auto constant) { return &list_cliques<constant.value>; })),
      edge_test_(roots.edge_test),
      share_count_(roots.lists.above_eight),
      overflow_(run.shared<Scratch<Word>>()) {
  const std::size_t largest = matrix_words(roots.lists.longest);
  room_.shared_words = std::min(largest, most_shared_words);
  room_.overflow_words = largest > most_shared_words ? largest : 0;
  const auto warps = static_cast<unsigned>(run.block().volume() / 32);
  const auto generation = run.attribute(cudaDevAttrComputeCapabilityMajor);
  if (roots.k > 4 && warps > 0 && generation >= 8 && generation < 10) {
    room_.members_per_warp =
        std::min(roots.lists.longest + tile_height, most_listed_members / warps);
  }
  launch_.shared_bytes = room_.shared_words * sizeof(Word) +
                         std::size_t{warps} * room_.members_per_warp * sizeof(std::uint16_t);
  launch_.grid = grid_within_memory(run, run.resident_blocks(kernel_, launch_),
                                    room_.overflow_words * sizeof(Word));
  overflow_.reserve(launch_.grid.volume() * room_.overflow_words);
  if (!roots.is_measured) return;
  shares_ = make_shares(run, roots, launch_.grid.volume());
  share_count_ = shares_.size();
  claimed_ = DeviceArray<std::uint64_t>(1);
}

void HeavyListing::operator()(Run& run, Answer* answer) const {
  MatrixRoom room = room_;
  room.overflow = overflow_.data();
  run.zero(claimed_);
  run.launch(launch_, kernel_, edge_test_, shares_, share_count_, room, claimed_, answer);
}

}  // namespace ksweep::graph::cliques
