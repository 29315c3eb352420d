// A trim is a radix selection in one cooperative launch.
#include "pool.cuh"

#include <cooperative_groups.h>

#include <algorithm>
#include <bit>
#include <cub/device/device_merge_sort.cuh>
#include <ksweep/graph/device_steps.cuh>

#include "block_scan.cuh"

namespace ksweep::graph::link_prediction {
namespace {

constexpr Link no_threshold{0, ~Vertex{0}, ~Vertex{0}};
constexpr std::size_t least_capacity = 1 << 18;

constexpr unsigned digit_bits = 11;
constexpr unsigned bins = 1 << digit_bits;  // two for each thread
constexpr unsigned passes_per_word = 6;
constexpr unsigned passes = 2 * passes_per_word;

// A link as a number of 128 bits, which is higher for a better one.
struct Key {
  std::uint64_t score = 0, pair = 0;
};

// The leading digits of a key.
class Prefix {
 public:
  __device__ explicit Prefix(unsigned vertex_bits) : vertex_bits_(vertex_bits) {}

  __device__ Key key_of(const Link& link) const {
    const std::uint64_t pair = std::uint64_t{link.a} << vertex_bits_ | link.b;
    return {static_cast<std::uint64_t>(__double_as_longlong(link.score)),
            ~pair << (64 - 2 * vertex_bits_)};
  }
  __device__ bool starts(const Key& key) const {
    return (key.score & mask_.score) == digits_.score && (key.pair & mask_.pair) == digits_.pair;
  }
  __device__ bool is_above(const Key& key) const {
    return key.score < digits_.score ||
           ((key.score & mask_.score) == digits_.score && key.pair < digits_.pair);
  }

  __device__ static unsigned digit(const Key& key, unsigned pass) {
    return (pass < passes_per_word ? key.score : key.pair) >> shift(pass) & (bins - 1);
  }
  __device__ void append(std::uint64_t digit, unsigned pass) {
    set(digits_, digit, pass);
    set(mask_, bins - 1, pass);
  }

 private:
  // A word's last digit overlaps the one before it.
  __device__ static unsigned shift(unsigned pass) {
    return 64 - min(64U, (pass % passes_per_word + 1) * digit_bits);
  }
  __device__ static void set(Key& key, std::uint64_t digit, unsigned pass) {
    key.score |= pass < passes_per_word ? digit << shift(pass) : 0;
    key.pair |= pass < passes_per_word ? 0 : digit << shift(pass);
  }

  unsigned vertex_bits_;
  Key digits_, mask_;
};

struct Choice {
  unsigned digit;
  std::uint64_t above, size;  // how many links have a higher digit, and how many this one
};

// The digit of the link that has `rank` better ones.
__device__ Choice choose(const std::uint64_t* tally, std::uint64_t rank) {
  __shared__ Choice chosen;
  const unsigned digit = bins - 1 - 2 * thread_in_block();
  const std::uint64_t high = atomic_read(tally + digit);
  const std::uint64_t low = atomic_read(tally + digit - 1);
  const std::uint64_t above = scan_block(high + low).before;
  if (above <= rank && rank < above + high + low) {
    chosen =
        rank < above + high ? Choice{digit, above, high} : Choice{digit - 1, above + high, low};
  }
  __syncthreads();
  return chosen;
}

// A prefix that only the link with `rank` better ones has.
__device__ Prefix select(const Link* links, std::uint64_t count, std::uint64_t rank,
                         unsigned vertex_bits, std::uint64_t* tallies) {
  __shared__ unsigned own[bins];
  Prefix prefix(vertex_bits);
  for (unsigned pass = 0; pass < passes; ++pass, tallies += bins) {
    for (const unsigned bin : block_stride(bins)) own[bin] = 0;
    __syncthreads();
    for (const std::size_t i : grid_stride(count)) {
      const Key key = prefix.key_of(links[i]);
      if (prefix.starts(key)) atomicAdd(own + Prefix::digit(key, pass), 1);
    }
    __syncthreads();
    for (const unsigned bin : block_stride(bins)) {
      if (own[bin] != 0) atomic_add(tallies + bin, own[bin]);
    }
    cooperative_groups::this_grid().sync();
    const Choice choice = choose(tallies, rank);
    prefix.append(choice.digit, pass);
    rank -= choice.above;
    if (choice.size == 1) break;
  }
  return prefix;
}

// `tallies` must be zero. The last one counts the links that stay.
__global__ void __launch_bounds__(bins / 2)
    keep_best(PoolView pool, std::uint64_t top, const std::uint8_t* finished, unsigned vertex_bits,
              std::uint64_t* tallies, Link* spare, PoolState* state) {
  const std::uint64_t offered = *pool.count;
  if (thread_in_grid() == 0) state->offered = offered;
  if (offered <= top) return;
  const std::uint64_t count = min(offered, pool.capacity);
  const Prefix worst = select(pool.links, count, top - 1, vertex_bits, tallies);

  std::uint64_t* staying = tallies + passes * bins;
  for (const std::size_t i : grid_stride(count)) {
    const Link link = pool.links[i];
    const Key key = worst.key_of(link);
    if (worst.starts(key)) state->threshold = link;
    if (worst.is_above(key)) continue;
    const bool may_be_dropped = offered > count && i >= pool.kept;
    if (may_be_dropped && (finished == nullptr || finished[pool.rows[i]] == 0)) continue;
    spare[atomic_add(staying, 1)] = link;
  }
  cooperative_groups::this_grid().sync();
  const std::uint64_t kept = atomic_read(staying);
  for (const std::size_t i : grid_stride(kept)) pool.links[i] = spare[i];
  if (thread_in_grid() == 0) state->count = kept;
}

__global__ void empty_pool(PoolState* state, PoolState empty) { *state = empty; }

struct ByRank {
  __device__ bool operator()(const Link& x, const Link& y) const { return is_better(x, y); }
};

}  // namespace

DevicePool::DevicePool(Run& run, std::size_t top, Vertex vertex_count)
    : top_(top),
      vertex_bits_(std::bit_width(vertex_count)),
      links_(4 * top + least_capacity),
      rows_(links_.size()),
      tallies_(passes * bins + 1) {
  std::size_t bytes = 0;
  check_cuda(sort(nullptr, bytes, top, nullptr), "sizing a sort");
  workspace_ = DeviceArray<std::byte>(bytes);
  // Fewer blocks meet sooner at a barrier.
  trimming_.grid =
      std::min<std::size_t>(run.resident_blocks(keep_best, trimming_), capacity() / 4096);
}

PoolView DevicePool::view() const {
  return {links_.data(), rows_.data(), &state_on_gpu_.data()->count,
          count(),       capacity(),   threshold()};
}

void DevicePool::start(Run& run, Link* best) {
  best_ = best;
  state_ = {no_threshold, 0, 0};
  run.launch({.grid = 1, .block = 1}, empty_pool, state_on_gpu_, state_);
}

bool DevicePool::trim(Run& run, const std::uint8_t* finished) {
  run.zero(tallies_);
  run.launch(trimming_, keep_best, view(), top_, finished, vertex_bits_, tallies_, best_,
             state_on_gpu_);
  state_ = read_element(run, state_on_gpu_.data());
  return state_.offered <= capacity();
}

cudaError_t DevicePool::sort(void* workspace, std::size_t& bytes, std::size_t count,
                             cudaStream_t stream) const {
  return cub::DeviceMergeSort::SortKeysCopy(workspace, bytes, links_.data(), best_, count, ByRank{},
                                            stream);
}

void DevicePool::write_sorted(Run& run) const {
  if (count() == 0) return;
  std::size_t bytes = workspace_.bytes();
  check_cuda(sort(workspace_.data(), bytes, count(), run.stream()), "sorting the links");
}

}  // namespace ksweep::graph::link_prediction
