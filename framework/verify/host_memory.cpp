#include <sys/mman.h>

#include <algorithm>
#include <ksweep/sdk/host_memory.hpp>

#include "device/host.hpp"
#include "verify/memory.hpp"

namespace ksweep {
namespace {

// Less than this is not worth waking another thread.
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

void add(Found& all, const Found& part) {
  all.count += part.count;
  all.sum += part.sum;
  all.inverted_first = std::max(all.inverted_first, part.inverted_first);
  all.last = std::max(all.last, part.last);
  all.max_error = std::max(all.max_error, part.max_error);
}

std::byte* at(void* memory, std::size_t offset) { return static_cast<std::byte*>(memory) + offset; }

class HostMemory : public Memory {
 public:
  explicit HostMemory(unsigned threads) : threads_(threads) {}

  int ordinal() const override { return -1; }
  double free_bytes() override { return available_host_bytes(); }

  Block allocate(std::size_t bytes) override {
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    madvise(mapped, bytes, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(mapped), [bytes](std::byte* start) { munmap(start, bytes); }};
  }

  void fill(void* to, unsigned char byte, std::size_t bytes) override {
    in_pieces(bytes,
              [&](std::size_t first, std::size_t size) { std::memset(at(to, first), byte, size); });
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (to == from) return;
    in_pieces(bytes, [&](std::size_t first, std::size_t size) {
      std::memcpy(at(to, first), static_cast<const std::byte*>(from) + first, size);
    });
  }
  void upload(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }

  void swap(void* one, void* other, std::size_t bytes) override {
    in_pieces(bytes, [&](std::size_t first, std::size_t size) {
      std::swap_ranges(at(one, first), at(one, first + size), at(other, first));
    });
  }

  std::vector<Found> scan(const std::vector<Scan>& scans) override {
    std::vector<Found> all;
    for (const Scan& whole : scans) {
      Found& found = all.emplace_back();
      const std::size_t bytes = (whole.end_chunk() - whole.first_chunk()) * sizeof(Chunk);
      in_pieces(bytes, [&](std::size_t first, std::size_t size) {
        const Scan own = whole;  // a copy can stay in registers
        Found part;
        const std::size_t begin = own.first_chunk() + first / sizeof(Chunk);
        for (std::size_t i = begin; i < begin + size / sizeof(Chunk); ++i) scan_chunk(own, i, part);
#pragma omp critical(ksweep_scan)
        add(found, part);
      });
    }
    return all;
  }

 private:
  template <class Step>
  void in_pieces(std::size_t bytes, Step step) const {
#pragma omp parallel for num_threads(threads_) if (bytes > 2 * piece_bytes)
    for (std::size_t first = 0; first < bytes; first += piece_bytes) {
      step(first, std::min(piece_bytes, bytes - first));
    }
  }

  unsigned threads_;
};

}  // namespace

std::unique_ptr<Memory> host_memory(unsigned threads) {
  return std::make_unique<HostMemory>(threads);
}

Memory& whole_host() {
  static HostMemory memory(usable_cores());
  return memory;
}

}  // namespace ksweep
