// Working memory on the GPU that grows with the grid.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ksweep/sdk/run.hpp>

namespace ksweep::graph {

// Get it with run.shared<Scratch<T>>(). A problem's trials are prepared together but run one at a
// time, so they need only the largest one's memory. Ask for data() anew in every run.
template <class T>
class Scratch {
 public:
  void reserve(std::size_t count) {
    if (count > array_.size()) array_ = DeviceArray<T>(count);
  }
  T* data() const { return array_.data(); }

 private:
  DeviceArray<T> array_;
};

// `resident_blocks`, or fewer where their scratch would take more than 2 GB.
inline unsigned blocks_within_memory(unsigned resident_blocks, std::size_t bytes_per_block) {
  const std::size_t affordable = (std::size_t{2} << 30) / std::max<std::size_t>(bytes_per_block, 1);
  return static_cast<unsigned>(std::clamp<std::size_t>(affordable, 1, resident_blocks));
}

// For a kernel that has the trial's block: the trial's grid too, if it names one.
inline Shape grid_within_memory(const Run& run, unsigned resident_blocks,
                                std::size_t bytes_per_block) {
  return run.grid().is_set() ? run.grid() : blocks_within_memory(resident_blocks, bytes_per_block);
}

}  // namespace ksweep::graph
