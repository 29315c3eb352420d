// Where arrays lie: the host's memory, or that of one GPU.
#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "verify/scan.hpp"

namespace ksweep {

using Block = std::shared_ptr<std::byte>;

// On a GPU the work goes into its stream, and a call that gives or takes the host's data waits.
class Memory {
 public:
  virtual ~Memory() = default;

  // -1 for the host.
  virtual int ordinal() const = 0;
  // Null if there is not enough. The host's is zero, and takes no room until it is touched.
  virtual Block allocate(std::size_t bytes) = 0;
  virtual double free_bytes() = 0;

  virtual void fill(void* to, unsigned char byte, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void upload(void* to, const void* from_host, std::size_t bytes) = 0;
  virtual void download(void* to_host, const void* from, std::size_t bytes) = 0;
  virtual void swap(void* one, void* other, std::size_t bytes) = 0;
  virtual std::vector<Found> scan(const std::vector<Scan>& scans) = 0;
  // Leaves NaN for a kernel that reads shared memory before it has written it.
  virtual void poison_shared_memory() {}
};

// Its passes use this many threads.
std::unique_ptr<Memory> host_memory(unsigned threads);
std::unique_ptr<Memory> gpu_memory(GpuStream gpu);

// A trial's device: the host's memory alone, or that of each of its GPUs. The first one's outputs
// are the answer.
using Memories = std::vector<Memory*>;

// With every core.
Memory& whole_host();

}  // namespace ksweep
