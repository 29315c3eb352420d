#include "verify/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/step_failed.hpp"
#include "core/stopwatch.hpp"

namespace ksweep {
namespace {

constexpr unsigned char not_a_number = 0xFF;
constexpr unsigned char integer_poison = 0x5A;
constexpr double largest_array_bytes = 1e15;
constexpr std::array role_names{"input", "output", "scratch", "reference"};

[[noreturn]] void refuse_allocation(double bytes, Memory& memory) {
  throw StepFailed(
      Status::out_of_memory,
      fmt::format("cannot allocate {:.0f} MB on the {}; {:.0f} MB are free", bytes / 1e6,
                  memory.ordinal() < 0 ? "host" : "GPU", memory.free_bytes() / 1e6));
}

void require(bool condition, const GuardedArray& array, const char* fault) {
  if (!condition)
    throw StepFailed(Status::error, fmt::format("the array {} {}", array.label, fault));
}

bool is_known(Element type) {
  const std::uint32_t bytes = type.bytes;
  switch (type.kind) {
    case KSWEEP_ELEMENT_OTHER:
      return bytes > 0;
    case KSWEEP_ELEMENT_BOOL:
      return bytes == 1;
    case KSWEEP_ELEMENT_BFLOAT:
      return bytes == 2;
    case KSWEEP_ELEMENT_FLOAT:
      return bytes == 2 || bytes == 4 || bytes == 8;
    case KSWEEP_ELEMENT_INT:
    case KSWEEP_ELEMENT_UINT:
      return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    default:
      return false;
  }
}

bool are_alike(const GuardedArray* one, const GuardedArray* other) {
  return one->type() == other->type() && one->count == other->count;
}

void fill_guards(const GuardedArray& array, std::byte* data, Memory& memory) {
  memory.fill(data - guard_bytes, array.guard, guard_bytes);
  memory.fill(data + array.bytes(), array.guard, guard_bytes);
}

// The block points at the data. Null if there is no room.
Block allocate_guarded(const GuardedArray& array, Memory& memory, std::size_t lead = 0) {
  const Block whole = memory.allocate(lead + array.bytes() + 2 * guard_bytes + sizeof(Chunk));
  if (!whole) return nullptr;
  Block data(whole, whole.get() + lead + guard_bytes);
  fill_guards(array, data.get(), memory);
  return data;
}

// A GPU that a trial names twice has twice what runs write, and the rest once.
std::pair<int, std::size_t> copy_key(const GuardedArray& array, const Memories& memories,
                                     std::size_t part) {
  return {memories[part]->ordinal(), array.is_written_by_runs() ? part : 0};
}

}  // namespace

std::byte* GuardedArray::in(const Memories& memories, std::size_t part) const {
  if (memories[part]->ordinal() < 0) return host_block.get();
  const auto found = gpu_blocks.find(copy_key(*this, memories, part));
  return found != gpu_blocks.end() ? found->second.get() : nullptr;
}

std::byte* GuardedArray::own_copy_in(const Memories& memories, std::size_t part) const {
  for (std::size_t earlier = 0; earlier < part; ++earlier) {
    if (in(memories, earlier) == in(memories, part)) return nullptr;
  }
  return in(memories, part);
}

GuardedArray& Arrays::add(const ksweep_array& wanted) {
  if (wanted.role >= role_names.size() || !is_known({wanted.element, wanted.element_bytes})) {
    throw StepFailed(Status::error, "an array has a role or type that this ksweep does not know");
  }
  GuardedArray array;
  static_cast<ksweep_array&>(array) = wanted;
  array.size = sizeof(ksweep_array);
  array.label = wanted.name != nullptr ? wanted.name : role_names.at(wanted.role);
  if (wanted.name == nullptr && !array.is(KSWEEP_ROLE_ANSWER)) {
    array.label += std::to_string(with_role(wanted.role).size() + 1);
  }
  // Reading past an input gives NaN. The others differ, or copying one to another would hide.
  array.guard = array.is(KSWEEP_ROLE_INPUT) ? not_a_number : 0x61 + reachable().size() % 16;
  const double bytes = static_cast<double>(wanted.count) * wanted.element_bytes;
  if (bytes > largest_array_bytes) refuse_allocation(bytes, whole_host());
  // A GPU's outputs may never come to the host.
  if (!array.is_written_by_runs()) claim_host_pages(array);
  // Arrays that start alike within their pages would compete for the same lines of a cache.
  constexpr std::size_t stagger = 4096 + 512;
  array.host_block = allocate_guarded(array, whole_host(), arrays_.size() % 8 * stagger);
  if (!array.host_block) refuse_allocation(bytes, whole_host());
  array.host = array.host_block.get();
  GuardedArray& kept = arrays_.emplace_back(std::move(array));
  kept.name = kept.label.c_str();
  return kept;
}

// Linux grants allocations that it cannot back, and kills the process later. So ask first.
void Arrays::claim_host_pages(GuardedArray& array) {
  if (array.has_host_pages) return;
  const auto bytes = static_cast<double>(array.bytes());
  if (bytes > 1 << 24 && bytes > whole_host().free_bytes()) refuse_allocation(bytes, whole_host());
  array.has_host_pages = true;
  // Touching them lets the next array see how much is left. The plugin fills the others itself.
  if (array.is_written_by_runs()) whole_host().fill(array.host, 0, array.bytes());
}

void Arrays::seal() {
  std::set<const ksweep_array*> own;
  for (const GuardedArray& array : arrays_) own.insert(&array);
  for (GuardedArray& array : arrays_) {
    const auto fits = [&](const ksweep_array* other, std::uint32_t role) {
      return other == nullptr ||
             (own.contains(other) && other->role == role && are_alike(&array, &guarded(other)));
    };
    require(fits(array.initial, KSWEEP_ROLE_INPUT), array, "starts from no input of its own size");
    require(fits(array.answer, KSWEEP_ROLE_ANSWER), array, "has no answer of its own size");
    if (!array.is(KSWEEP_ROLE_INPUT)) continue;
    array.checksum = whole_host().scan({{.data = array.host, .end = array.bytes()}}).front().sum;
  }
}

std::vector<GuardedArray*> Arrays::with_role(std::uint32_t role) {
  std::vector<GuardedArray*> found;
  for (GuardedArray& array : arrays_) {
    if (array.is(role)) found.push_back(&array);
  }
  return found;
}

std::vector<GuardedArray*> Arrays::reachable() {
  std::vector<GuardedArray*> found;
  for (GuardedArray& array : arrays_) {
    if (!array.is(KSWEEP_ROLE_ANSWER)) found.push_back(&array);
  }
  return found;
}

double Arrays::bytes_with_role(std::uint32_t role) {
  double sum = 0;
  for (const GuardedArray* array : with_role(role)) sum += static_cast<double>(array->bytes());
  return sum;
}

double Arrays::bytes() const {
  double sum = 0;
  for (const GuardedArray& array : arrays_) sum += static_cast<double>(array.bytes());
  return sum;
}

bool Arrays::have_layout_of(Arrays& other, std::uint32_t role) {
  return std::ranges::equal(with_role(role), other.with_role(role), are_alike);
}

bool Arrays::have_inputs_of(Arrays& other) {
  return std::ranges::equal(inputs(), other.inputs(), {}, &GuardedArray::checksum,
                            &GuardedArray::checksum);
}

double Arrays::place(const Memories& memories) {
  double ms = 0;
  for (std::size_t part = 0; part < memories.size(); ++part) {
    Memory& memory = *memories[part];
    double own_ms = 0;
    for (GuardedArray* array : reachable()) {
      if (memory.ordinal() < 0) claim_host_pages(*array);
      if (array->in(memories, part) != nullptr) continue;
      const Block block = allocate_guarded(*array, memory);
      if (!block) refuse_allocation(static_cast<double>(array->bytes()), memory);
      const Stopwatch uploading;
      if (array->is(KSWEEP_ROLE_INPUT)) memory.upload(block.get(), array->host, array->bytes());
      own_ms += uploading.ms();
      array->gpu_blocks[copy_key(*array, memories, part)] = block;
    }
    ms += upload_ms_.try_emplace(memory.ordinal(), own_ms).first->second;
  }
  return ms;
}

void Arrays::place_answers(Memory& memory) {
  for (GuardedArray* answer : with_role(KSWEEP_ROLE_ANSWER)) {
    const auto bytes = static_cast<double>(answer->bytes());
    if (answer->in({&memory}) != nullptr || (bytes > 1 << 24 && bytes > memory.free_bytes() / 4)) {
      continue;
    }
    const Block block = allocate_guarded(*answer, memory);
    if (!block) continue;
    memory.upload(block.get(), answer->host, answer->bytes());
    answer->gpu_blocks[{memory.ordinal(), 0}] = block;
  }
}

void Arrays::select(const Memories& memories) {
  for (GuardedArray& array : arrays_) {
    array.gpu_addresses.resize(memories.size());
    for (std::size_t part = 0; part < memories.size(); ++part) {
      array.gpu_addresses[part] = array.in(memories, part);
    }
    const bool is_seen = memories.front()->ordinal() >= 0 && !array.is(KSWEEP_ROLE_ANSWER);
    array.gpus = is_seen ? array.gpu_addresses.data() : nullptr;
  }
}

void Arrays::reset(const Memories& memories) {
  for (GuardedArray& array : arrays_) {
    if (!array.is_written_by_runs()) continue;
    // An integer may rightly hold any one pattern, so two take turns.
    array.poison = array.type().is_real()           ? not_a_number
                   : array.poison == integer_poison ? ~integer_poison
                                                    : integer_poison;
    for (std::size_t part = 0; part < memories.size(); ++part) {
      std::byte* data = array.in(memories, part);
      if (array.initial == nullptr) {
        memories[part]->fill(data, array.poison, array.bytes());
      } else {
        memories[part]->copy(data, guarded(array.initial).in(memories, part), array.bytes());
      }
    }
  }
}

double Arrays::download_outputs(const Memories& memories) {
  for (GuardedArray* output : outputs()) claim_host_pages(*output);
  const Stopwatch downloading;
  for (const GuardedArray* output : outputs()) {
    memories.front()->download(output->host, output->in(memories), output->bytes());
  }
  return downloading.ms();
}

void Arrays::exchange(Arrays& other, const Memories& memories, bool written) {
  for (const std::uint32_t role : {KSWEEP_ROLE_INPUT, KSWEEP_ROLE_OUTPUT, KSWEEP_ROLE_SCRATCH}) {
    if ((role != KSWEEP_ROLE_INPUT) != written || !have_layout_of(other, role)) continue;
    const std::vector<GuardedArray*> theirs = other.with_role(role);
    for (std::size_t i = 0; GuardedArray * ours : with_role(role)) {
      GuardedArray& twin = *theirs[i++];
      std::swap(ours->poison, twin.poison);
      for (std::size_t part = 0; part < memories.size(); ++part) {
        if (std::byte* data = ours->own_copy_in(memories, part); data != nullptr) {
          memories[part]->swap(data, twin.in(memories, part), ours->bytes());
        }
      }
    }
  }
}

void Arrays::repair(const Memories& memories) {
  for (const GuardedArray& array : arrays_) {
    for (std::size_t part = 0; part < memories.size(); ++part) {
      std::byte* data = array.own_copy_in(memories, part);
      if (data == nullptr) continue;
      fill_guards(array, data, *memories[part]);
      if (!array.is_written_by_runs()) memories[part]->upload(data, array.host, array.bytes());
    }
  }
}

}  // namespace ksweep
