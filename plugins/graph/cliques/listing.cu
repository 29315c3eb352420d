// A block turns a root's neighbourhood into a bit matrix and lists the cliques in it, as KCGPU does
// (github.com/ssmoha7/KCGPU). A team takes a row, and each lane some of that row's edges, from
// where it goes on alone. A thread counts at most 64 cliques a step, so the total cannot overflow.
#include "listing.cuh"

#include "ksweep/graph/device_steps.cuh"
#include "listing_rows.cuh"

namespace ksweep::graph::cliques {
namespace {

// A root with no more neighbours than this gets a warp instead of a block.
constexpr Vertex most_light_columns = 32;
constexpr Shape light_block{2, 16};
constexpr std::size_t most_shared_words = 6000;  // within the 48 KB that every GPU has

// Odd, so that different rows start in different banks.
KSWEEP_HOST_DEVICE unsigned stride_for(Vertex columns) { return words_for(columns) | 1; }
KSWEEP_HOST_DEVICE std::size_t matrix_words(Vertex columns) {
  return std::size_t{columns} * stride_for(columns);
}

template <unsigned k>
__device__ std::uint64_t count_share(const Team& team, const EdgeTest& test, VertexList columns,
                                     Share share, Word* memory) {
  const BitMatrix matrix{memory, stride_for(columns.size)};
  for (const Vertex i : team.block_tasks(columns.size)) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(matrix.row(i));
    for (const unsigned byte : team.share<unsigned>((i / word_bits + 1) * sizeof(Word))) {
      bytes[byte] = test.earlier_byte(columns[i], columns.first(i), byte);
    }
  }
  __syncthreads();

  Word lane_bits = Word{1} << team.lane();
  for (unsigned width = team.size(); width < word_bits; width *= 2) lane_bits |= lane_bits << width;
  std::uint64_t count = 0;
  const Vertex rows = (columns.size - share.part + share.parts - 1) / share.parts;
  for (const Vertex i : team.block_tasks(rows)) {
    count += count_in_row<k>(matrix, columns.size - 1 - (i * share.parts + share.part), lane_bits);
  }
  return count;
}

template <unsigned k>
__global__ void __launch_bounds__(1024)
    list_cliques(EdgeTest test, const Share* shares, std::size_t share_count, MatrixRoom room,
                 std::uint64_t* claimed, Answer* answer) {
  extern __shared__ Word shared_matrix[];
  const Team team;
  std::uint64_t count = 0;
  for_each_claimed_by_block(share_count, claimed, [&](std::uint64_t index) {
    const Share share = shares[index];
    const VertexList columns = test.earlier.neighbours(share.root);
    // Two calls, so that the first is compiled for shared memory.
    if (matrix_words(columns.size) <= room.shared_words) {
      count += count_share<k>(team, test, columns, share, shared_matrix);
    } else {
      Word* piece = room.overflow + block_in_grid() * room.overflow_words;
      count += count_share<k>(team, test, columns, share, piece);
    }
  });
  add_to_total(&answer->count, count);
}

// A guess at a root's work, capped so that sums of it stay within 64 bits.
__device__ std::uint64_t work_of(Vertex columns, unsigned k) {
  std::uint64_t work = 1;
  for (unsigned i = 2; i < max(k, 4U); ++i) work *= min(columns, 512U);
  return work;
}

// The shares of the roots with from `fewest` to `most` columns, the longest first. A root is split
// if it would keep one of `blocks` blocks busy for long after the others.
DeviceArray<Share> make_shares(Run& run, const Csr& earlier, const Vertex* roots, unsigned k,
                               Vertex fewest, Vertex most, std::size_t blocks) {
  // Each part fills the whole matrix, which is most of the work up to k = 4.
  const bool may_split = k > 4;
  const std::uint64_t work =
      !may_split ? 0 : sum_over(run, earlier.vertex_count, [=] __device__(Vertex v) {
        return work_of(earlier.degree(v), k);
      });
  const std::uint64_t share_work = work / (blocks * 4) + 1;
  const Offsets offsets = offsets_from_sizes(run, earlier.vertex_count, [=] __device__(Vertex i) {
    const Vertex columns = earlier.degree(roots[i]);
    if (columns < fewest || columns > most) return std::uint64_t{0};
    const std::uint64_t most_parts = may_split ? min(columns / 32, 1024U) : 0;
    const std::uint64_t more_parts = work_of(columns, k) / share_work;
    return 1 + (more_parts < most_parts ? more_parts : most_parts);
  });
  const std::uint64_t* starts = offsets.starts.data();
  return tabulate_pieces<Share>(run, offsets, [=] __device__(Vertex i, Vertex part) {
    return Share{roots[i], static_cast<std::uint16_t>(part),
                 static_cast<std::uint16_t>(starts[i + 1] - starts[i])};
  });
}

}  // namespace

Listing::Listing(Run& run, const Csr& earlier, unsigned k)
    : kernel_(with_constant_k(k, [](auto constant) { return &list_cliques<constant.value>; })),
      edge_test_(make_edge_test(run, earlier)),
      overflow_(run.shared<Scratch<Word>>()) {
  const Vertex most_columns = largest_degree(run, earlier);
  const std::size_t largest = matrix_words(most_columns);
  room_.shared_words = std::min(largest, most_shared_words);
  room_.overflow_words = largest > most_shared_words ? largest : 0;
  launch_.shared_bytes = room_.shared_words * sizeof(Word);
  launch_.grid = grid_within_memory(run, run.resident_blocks(kernel_, launch_),
                                    room_.overflow_words * sizeof(Word));
  const std::size_t blocks = launch_.grid.volume();
  overflow_.reserve(blocks * room_.overflow_words);

  const DeviceArray<Vertex> roots = by_falling_degree(run, earlier);
  if (most_columns > most_light_columns) {
    heavy_ = make_shares(run, earlier, roots.data(), k, most_light_columns + 1, ~Vertex{0}, blocks);
  }
  light_ = make_shares(run, earlier, roots.data(), k, k - 1, most_light_columns, 1);
}

void Listing::operator()(Run& run, Answer* answer) const {
  MatrixRoom room = room_;
  room.overflow = overflow_.data();
  run.zero(claimed_);
  run.launch(launch_, kernel_, edge_test_, heavy_.data(), heavy_.size(), room, claimed_, answer);

  const MatrixRoom light_room{matrix_words(most_light_columns)};
  run.launch({.block = light_block, .shared_bytes = light_room.shared_words * sizeof(Word)},
             kernel_, edge_test_, light_.data(), light_.size(), light_room, nullptr, answer);
}

}  // namespace ksweep::graph::cliques
