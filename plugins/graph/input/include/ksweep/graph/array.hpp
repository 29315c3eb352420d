// The container for arrays as long as a graph.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace ksweep::graph {

// Throws NotEnoughMemory unless the machine has this much free.
void require_memory(double bytes);

// Large blocks come straight from the system, on huge pages, and go straight back to it.
// Throws NotEnoughMemory instead of taking more than the machine has free.
void* allocate_block(size_t bytes);
void free_block(void* block, size_t bytes) noexcept;

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class Other>
  BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { free_block(block, count * sizeof(T)); }

  template <class Element>
  void construct(Element* place) {
    ::new (static_cast<void*>(place)) Element;
  }

  bool operator==(const BlockAllocator& /*other*/) const { return true; }
};

// A vector whose new elements are NOT zeroed, so that a parallel loop is the first to touch them.
// Write Array<T>(count, 0) for zeros.
template <class T>
using Array = std::vector<T, BlockAllocator<T>>;

}  // namespace ksweep::graph
