// The best links so far, on the GPU. A search works in rounds: its kernels offer the links that
// reach the threshold, and a trim then keeps the best `top` and raises the threshold to their
// worst.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ksweep/graph/solo.hpp>
#include <ksweep/sdk/run.hpp>

#include "measure.hpp"

namespace ksweep::graph::link_prediction {

// What a round's kernels get.
struct PoolView {
  Link* links;
  Vertex* rows;  // for each link: the row of the search that found it
  std::uint64_t* count;
  std::uint64_t kept;  // links of earlier rounds, which come first
  std::uint64_t capacity;
  Link threshold;

  // The threshold itself counts, since it may have been dropped with its row.
  __device__ bool admits(const Link& link) const { return !is_better(threshold, link); }
  __device__ bool has_overflowed() const { return atomic_read(count) > capacity; }

  // Returns whether there was room.
  __device__ bool offer(const Link& link, Vertex row) const {
    const std::uint64_t place = atomic_add(count, 1);
    if (place >= capacity) return false;
    links[place] = link;
    rows[place] = row;
    return true;
  }
};

struct PoolState {
  Link threshold;
  std::uint64_t count;
  std::uint64_t offered;  // the count before the last trim
};

// A problem's trials run one at a time, so they can share one.
class DevicePool {
 public:
  DevicePool(Run& run, std::size_t top, Vertex vertex_count);

  std::uint64_t capacity() const { return links_.size(); }
  std::uint64_t count() const { return state_.count; }
  std::uint64_t offered() const { return state_.offered; }
  const Link& threshold() const { return state_.threshold; }
  PoolView view() const;

  // `best` is the output, with room for `top` links. Trims use it as scratch.
  void start(Run& run, Link* best);
  // Ends a round, and returns whether all its links had room. If not, the threshold has risen, and
  // its links are dropped, so that they can be found again; but not those of `finished` rows.
  bool trim(Run& run, const std::uint8_t* finished = nullptr);
  // Writes count() links to the output, the best first.
  void write_sorted(Run& run) const;

 private:
  cudaError_t sort(void* workspace, std::size_t& bytes, std::size_t count,
                   cudaStream_t stream) const;

  Link* best_ = nullptr;
  std::size_t top_;
  unsigned vertex_bits_;
  DeviceArray<Link> links_;
  DeviceArray<Vertex> rows_;
  DeviceArray<std::uint64_t> tallies_;
  DeviceArray<PoolState> state_on_gpu_{1};
  DeviceArray<std::byte> workspace_;
  PoolState state_{};
  Launch trimming_{.block = 1024, .cooperative = true};
};

}  // namespace ksweep::graph::link_prediction
