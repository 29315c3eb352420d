#include "ksweep/graph/array.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <ksweep/sdk/host_memory.hpp>

#include "ksweep/graph/errors.hpp"

namespace ksweep::graph {
namespace {

constexpr size_t huge_page = size_t{2} << 20;
constexpr size_t bytes_between_checks = size_t{64} << 20;

size_t whole_pages(size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

// Linux grants memory that it cannot back and kills the process later, so ask now and then.
void check_now_and_then(size_t bytes) {
  static std::atomic<size_t> unchecked = 0;
  unchecked += bytes;
  if (unchecked < bytes_between_checks) return;
  unchecked = 0;
  require_memory(static_cast<double>(bytes + bytes_between_checks));
}

}  // namespace

void require_memory(double bytes) {
  if (bytes < bytes_between_checks) return;
  const double available = available_host_bytes();
  if (bytes <= available) return;
  throw NotEnoughMemory(
      fmt::format("the graph needs another {:.1f} GB of memory and {:.1f} GB are free; use a "
                  "smaller graph or a larger machine",
                  bytes / 1e9, available / 1e9));
}

void* allocate_block(size_t bytes) {
  check_now_and_then(bytes);
  if (bytes < huge_page) return ::operator new(bytes);
  // Only aligned ranges get huge pages, so map a page too many and trim both ends.
  const size_t size = whole_pages(bytes);
  auto* const mapped = static_cast<char*>(
      mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapped == MAP_FAILED) {
    throw NotEnoughMemory(fmt::format(
        "the system refused {} MB for the graph; use a smaller graph or raise the memory limit",
        size >> 20));
  }
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % huge_page;
  if (lead > 0) munmap(mapped, lead);
  munmap(mapped + lead + size, huge_page - lead);
  madvise(mapped + lead, size, MADV_HUGEPAGE);
  return mapped + lead;
}

void free_block(void* block, size_t bytes) noexcept {
  if (bytes < huge_page) {
    ::operator delete(block);
  } else {
    munmap(block, whole_pages(bytes));
  }
}

}  // namespace ksweep::graph
