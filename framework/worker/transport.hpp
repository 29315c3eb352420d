// How the ranks of a trial reach each other. Only ksweep-worker-mpi has one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ksweep {

struct RankLayout {
  unsigned rank = 0;
  unsigned count = 1;
  unsigned rank_on_node = 0;
  unsigned count_on_node = 1;
};

// Every call is collective. Sizes are below 2^31.
class Transport {
 public:
  // A rank that waits keenly answers at once, and takes a core from others meanwhile.
  enum class Waiting { keenly, restfully };

  virtual ~Transport() = default;

  virtual RankLayout layout() const = 0;
  virtual bool takes_gpu_memory() const = 0;
  virtual void broadcast(void* bytes, std::size_t count, unsigned root) = 0;
  // The ranks need not agree on how they wait.
  virtual void find_largest(std::span<std::int64_t> values, Waiting waiting) = 0;
  // `type` and `op` are the ABI's.
  virtual void all_reduce(void* values, std::size_t count, std::uint32_t type,
                          std::uint32_t op) = 0;
  // Rank 0 gets every rank's text, and the others get nothing.
  virtual std::vector<std::string> gather(const std::string& text) = 0;
};

}  // namespace ksweep
