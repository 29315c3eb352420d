// Several arrays in one allocation on the GPU. An allocation takes microseconds, as does a whole
// run on a small graph.
#pragma once

#include <cstddef>
#include <ksweep/sdk/cuda.hpp>

#ifdef KSWEEP_CUDA

namespace ksweep::graph {

class Arena {
 public:
  explicit Arena(std::byte* memory) : memory_(memory) {}

  // Null for no elements.
  template <class T>
  T* take(std::size_t count) {
    std::byte* first = memory_ != nullptr && count > 0 ? memory_ + taken_ : nullptr;
    taken_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    return reinterpret_cast<T*>(first);
  }
  std::size_t taken() const { return taken_; }

 private:
  static constexpr std::size_t alignment = 256;

  std::byte* memory_;
  std::size_t taken_ = 0;
};

// Calls take_all(arena) twice: to learn the size, and with the memory that it returns.
template <class TakeAll>
DeviceArray<std::byte> allocate_together(TakeAll take_all) {
  Arena sizing(nullptr);
  take_all(sizing);
  DeviceArray<std::byte> memory(sizing.taken());
  Arena arena(memory.data());
  take_all(arena);
  return memory;
}

}  // namespace ksweep::graph

#endif  // KSWEEP_CUDA
