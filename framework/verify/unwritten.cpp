#include "verify/unwritten.hpp"

#include <fmt/core.h>

#include "verify/elements.hpp"

namespace ksweep {
namespace {

std::vector<Found> find_poison(const Outputs& outputs, const Memories& memories) {
  std::vector<Scan> scans;
  for (const GuardedArray* output : outputs) {
    scans.push_back({Scan::Kind::unwritten, output->scanned_type(), output->in(memories), 0,
                     output->bytes(), output->poison});
  }
  return memories.front()->scan(scans);
}

std::string fault_of_reals(const Outputs& outputs, const std::vector<Found>& found) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const GuardedArray& output = *outputs[i];
    if (found[i].sum == 0) continue;
    if (found[i].count == 0) {
      return fmt::format("{} of {} elements of {} are NaN", found[i].sum, output.count,
                         output.label);
    }
    return fmt::format("{} of {} elements are unwritten, first {}[{}]", found[i].count,
                       output.count, output.label, found[i].first());
  }
  return "";
}

}  // namespace

std::string WrittenCheck::of_any(const Outputs& outputs, const Memories& memories) {
  std::vector<Scan> scans;
  for (const GuardedArray* output : outputs) {
    if (output->count == 0) continue;
    // So few bytes may well be the poison's.
    if (output->initial != nullptr || output->bytes() < 4) return "";
    // One chunk that was written settles it, and the first one usually was.
    scans.push_back({Scan::Kind::guard,
                     {},
                     output->in(memories),
                     0,
                     std::min(output->bytes(), sizeof(Chunk)),
                     output->poison});
  }
  const auto is_any_written = [&] {
    return std::ranges::any_of(memories.front()->scan(scans), &Found::count);
  };
  if (scans.empty() || is_any_written()) return "";
  for (auto scan = scans.begin(); const GuardedArray* output : outputs) {
    if (output->count > 0) (scan++)->end = output->bytes();
  }
  return is_any_written() ? "" : "the run wrote none of its outputs";
}

std::string WrittenCheck::replace_nan(const Outputs& outputs, const Memories& memories) {
  std::string fault = fault_of_reals(outputs, find_poison(outputs, memories));
  for (const GuardedArray* output : outputs) {
    const Element type = output->type();
    for (std::size_t i = 0; !fault.empty() && type.is_real() && i < output->count; ++i) {
      if (!is_nan(type, load_element(type, output->host, i))) continue;
      store_element(type, output->host, i, 0x5A5A5A5A5A5A5A5A);
    }
  }
  return fault;
}

std::string WrittenCheck::of_all(const Outputs& outputs, const Memories& memories) {
  const std::vector<Found> found = find_poison(outputs, memories);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const GuardedArray& output = *outputs[i];
    // A struct's padding is never written.
    const bool is_integer = !output.type().is_real() && output.element != KSWEEP_ELEMENT_OTHER;
    if (!is_integer || output.initial != nullptr) continue;
    const Found& now = by_poison_[{&output, output.poison}] = found[i];
    const Found& before = by_poison_[{&output, ~output.poison}];
    if (now.count == 0 || before.count == 0) continue;
    if (now.first() != before.first() && now.last != before.last) continue;
    return fmt::format("{} of {} elements are unwritten, as is {}[{}]",
                       std::min(now.count, before.count), output.count, output.label,
                       now.first() == before.first() ? now.first() : now.last);
  }
  return fault_of_reals(outputs, found);
}

}  // namespace ksweep
