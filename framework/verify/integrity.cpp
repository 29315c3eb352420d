#include "verify/integrity.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ksweep {
namespace {

// Only a GPU's copy has an original to be compared with.
std::string changed_element(const GuardedArray& input, const std::byte* data, Memory& memory) {
  const Block copy = memory.ordinal() >= 0 ? whole_host().allocate(input.bytes()) : nullptr;
  if (!copy) return input.label;
  memory.download(copy.get(), data, input.bytes());
  const std::byte* changed =
      std::mismatch(copy.get(), copy.get() + input.bytes(), input.host_block.get()).first;
  return fmt::format("{}[{}]", input.label, (changed - copy.get()) / input.element_bytes);
}

std::string find_damage(Arrays& arrays, const Memories& memories, std::size_t part) {
  const std::vector<GuardedArray*> all = arrays.reachable();
  std::vector<Scan> scans;
  for (const GuardedArray* array : all) {
    const std::byte* data = array->in(memories, part);
    const std::size_t end = array->bytes();
    scans.push_back({Scan::Kind::guard, {}, data, end, end + guard_bytes, array->guard});
    scans.push_back({Scan::Kind::guard, {}, data - guard_bytes, 0, guard_bytes, array->guard});
    scans.push_back({.data = data, .end = array->is(KSWEEP_ROLE_INPUT) ? end : 0});
  }
  const std::vector<Found> found = memories[part]->scan(scans);

  // A stray write may be what changed an input, so the guards come first.
  for (std::size_t i = 0; i < all.size(); ++i) {
    const GuardedArray& array = *all[i];
    if (const Found& after = found[3 * i]; after.count > 0) {
      return fmt::format("wrote past the end of {0}, which has {1} elements, at {0}[{2}]",
                         array.label, array.count,
                         array.count + after.first() / array.element_bytes);
    }
    if (const Found& before = found[3 * i + 1]; before.count > 0) {
      return fmt::format("wrote before the start of {0}, at {0}[-{1}]", array.label,
                         (guard_bytes - 1 - before.last) / array.element_bytes + 1);
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i]->is(KSWEEP_ROLE_INPUT) || found[3 * i + 2].sum == all[i]->checksum) continue;
    return fmt::format(
        "changed the input {}; to work in place, make it an output that starts from "
        "those values",
        changed_element(*all[i], all[i]->in(memories, part), *memories[part]));
  }
  return "";
}

}  // namespace

std::string find_damage(Arrays& arrays, const Memories& memories) {
  std::string damage;
  for (std::size_t part = 0; part < memories.size() && damage.empty(); ++part) {
    damage = find_damage(arrays, memories, part);
  }
  return damage;
}

}  // namespace ksweep
