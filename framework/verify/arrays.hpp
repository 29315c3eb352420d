// A problem's arrays: on the host, and on each GPU that has needed them, between guard zones.
#pragma once

#include <ksweep/abi.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "verify/memory.hpp"

namespace ksweep {

constexpr std::size_t guard_bytes = std::size_t{64} << 10;

struct GuardedArray : ksweep_array {
  std::string label;
  unsigned char guard = 0;
  unsigned char poison = 0;  // of the latest run
  Bits checksum = 0;         // of an input
  ErrorBound bound;          // of an output with an answer
  bool has_computed_answer = false;
  bool has_host_pages = false;

  Element type() const { return {element, element_bytes}; }
  // As scans see it: an element that is no number is its bytes.
  Element scanned_type() const { return element == KSWEEP_ELEMENT_OTHER ? Element{} : type(); }
  std::size_t bytes() const { return count * element_bytes; }
  bool is(std::uint32_t wanted) const { return role == wanted; }
  bool is_written_by_runs() const { return is(KSWEEP_ROLE_OUTPUT) || is(KSWEEP_ROLE_SCRATCH); }

  // Its place in memory number `part` of a trial's. Null if it is not there.
  std::byte* in(const Memories& memories, std::size_t part = 0) const;
  // The same, or null if an earlier part has the same copy.
  std::byte* own_copy_in(const Memories& memories, std::size_t part) const;

  Block host_block;
  std::map<std::pair<int, std::size_t>, Block> gpu_blocks;  // by GPU and part
  std::vector<void*> gpu_addresses;
};

// The host made every array that a plugin can point to.
inline const GuardedArray& guarded(const ksweep_array* array) {
  return *static_cast<const GuardedArray*>(array);
}

// Its calls throw StepFailed or DeviceError.
class Arrays {
 public:
  GuardedArray& add(const ksweep_array& wanted);
  // When the problem is built: checks what the plugin has said of them, and notes their content.
  void seal();

  std::vector<GuardedArray*> with_role(std::uint32_t role);
  std::vector<GuardedArray*> inputs() { return with_role(KSWEEP_ROLE_INPUT); }
  std::vector<GuardedArray*> outputs() { return with_role(KSWEEP_ROLE_OUTPUT); }
  // Those that runs can reach.
  std::vector<GuardedArray*> reachable();
  double bytes_with_role(std::uint32_t role);
  double bytes() const;

  // Whether their values could change places.
  bool have_layout_of(Arrays& other, std::uint32_t role);
  bool have_inputs_of(Arrays& other);

  // Allocates and uploads what is not there yet. Returns the milliseconds that this first took.
  double place(const Memories& memories);
  // Also the answers, as far as there is room to spare.
  void place_answers(Memory& memory);
  // Sets the addresses that the plugin sees.
  void select(const Memories& memories);
  // Before a run: poisons what it writes, or restores it.
  void reset(const Memories& memories);
  // Returns the milliseconds.
  double download_outputs(const Memories& memories);
  // Swaps the values of the arrays that runs write, or else of the inputs.
  void exchange(Arrays& other, const Memories& memories, bool written);
  // After a run has strayed on a GPU: renews the guards, the inputs and the answers there.
  void repair(const Memories& memories);

  // Throws StepFailed (out_of_memory) unless the host has room for this array's pages.
  static void claim_host_pages(GuardedArray& array);

 private:
  std::deque<GuardedArray> arrays_;
  std::map<int, double> upload_ms_;  // by GPU
};

}  // namespace ksweep
