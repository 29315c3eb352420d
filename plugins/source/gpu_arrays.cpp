#include "gpu_arrays.hpp"

#include <algorithm>

namespace ksweep::source {
namespace {

using detail::concatenate;

constexpr std::size_t guard_bytes = 64 << 10;
constexpr unsigned char not_a_number = 0xFF;

}  // namespace

std::byte* GpuArrays::Array::data() const { return guarded.data() + guard_bytes; }

GpuArrays::GpuArrays(const std::vector<Argument>& arguments, cudaStream_t stream)
    : stream_(stream), mismatches_(3 * arguments.size()) {
  for (const Argument& argument : arguments) {
    Array& array = arrays_.emplace_back(Array{&argument});
    if (!argument.is_array()) continue;
    // Reading past an input gives NaN. The other guards differ, or copying one to another would
    // hide.
    array.guard = array.is(Role::input) ? not_a_number : 0x61 + arrays_.size() % 16;
    array.guarded = DeviceArray<std::byte>(argument.bytes() + 2 * guard_bytes);
    if (argument.initial) array.initial = upload(*argument.initial);
    if (argument.expected) array.expected = upload(*argument.expected);
    array.has_expected = argument.expected.has_value();
  }
  wait();
}

void GpuArrays::reset() {
  integer_poison_ = ~integer_poison_;
  for (const Array& array : arrays_) {
    if (array.is(Role::scalar)) continue;
    const Argument& argument = *array.argument;
    fill(array.guarded.data(), array.guard, guard_bytes);
    fill(array.data() + argument.bytes(), array.guard, guard_bytes);
    if (!argument.initial) {
      fill(array.data(), argument.declared.type.is_real() ? not_a_number : integer_poison_,
           argument.bytes());
    } else if (!array.is(Role::input) || !are_inputs_intact_) {
      copy(array.data(), array.initial.data(), argument.bytes());
    }
  }
  are_inputs_intact_ = true;
}

void GpuArrays::adopt_answer() {
  for (Array& array : arrays_) {
    if (!array.is(Role::output) || array.argument->expected) continue;
    array.expected = DeviceArray<std::byte>(array.argument->bytes());
    copy(array.expected.data(), array.data(), array.argument->bytes());
    array.has_expected = true;
  }
}

bool GpuArrays::has_plausible_poison() const {
  return std::ranges::any_of(arrays_, [](const Array& array) {
    return array.is(Role::output) && !array.argument->initial &&
           !array.argument->declared.type.is_real();
  });
}

bool GpuArrays::knows_answer() const {
  const auto outputs =
      std::ranges::count_if(arrays_, [](const Array& array) { return array.is(Role::output); });
  return outputs > 0 && std::ranges::count(arrays_, true, &Array::has_expected) == outputs;
}

std::string GpuArrays::find_fault() {
  const std::vector<Test> all = tests();
  std::vector<Mismatches> found(all.size());
  fill(mismatches_.data(), 0, mismatches_.bytes());
  for (std::size_t i = 0; i < all.size(); ++i) {
    enqueue_comparison(all[i].comparison, mismatches_.data() + i, stream_);
  }
  check_cuda(cudaGetLastError(), "comparing the arrays");
  copy(found.data(), mismatches_.data(), found.size() * sizeof(Mismatches));
  wait();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (found[i].count == 0) continue;
    are_inputs_intact_ = false;
    return describe(all[i], found[i]);
  }
  return "";
}

// Causes come before their effects: guards, then inputs, then outputs.
std::vector<GpuArrays::Test> GpuArrays::tests() const {
  std::vector<Test> all;
  for (const Array& array : arrays_) {
    if (array.is(Role::scalar)) continue;
    const std::byte* end = array.data() + array.argument->bytes();
    all.push_back({&array, Part::after, {{}, end, nullptr, guard_bytes, array.guard}});
    all.push_back(
        {&array, Part::before, {{}, array.guarded.data(), nullptr, guard_bytes, array.guard}});
  }
  for (const Array& array : arrays_) {
    if (!array.is(Role::input)) continue;
    const Element bitwise{Kind::natural, array.argument->declared.type.bytes};
    all.push_back({&array,
                   Part::content,
                   {bitwise, array.data(), array.initial.data(), array.argument->count}});
  }
  for (const Array& array : arrays_) {
    if (!array.has_expected) continue;
    const Declaration& declared = array.argument->declared;
    all.push_back({&array,
                   Part::content,
                   {declared.type, array.data(), array.expected.data(), array.argument->count, 0,
                    declared.relative, declared.absolute}});
  }
  return all;
}

std::string GpuArrays::describe(const Test& test, const Mismatches& mismatches) const {
  const Declaration& declared = test.array->argument->declared;
  const std::size_t count = test.array->argument->count;
  const std::size_t bytes = declared.type.bytes;
  const std::string& name = declared.name;
  if (test.part == Part::after) {
    return concatenate("wrote past the end of ", name, ", which has ", count, " elements, at ",
                       name, '[', count + mismatches.first() / bytes, ']');
  }
  if (test.part == Part::before) {
    return concatenate("wrote before the start of ", name, ", at ", name, "[-",
                       guard_bytes / bytes - mismatches.last / bytes, ']');
  }
  const std::size_t first = mismatches.first();
  if (test.array->is(Role::input)) {
    return concatenate("changed the input ", name, '[', first, "]; if it works in place, declare ",
                       name, " as out");
  }
  return concatenate(mismatches.count, " of ", count, " elements are wrong: ", name, '[', first,
                     "] is ", show_element(declared.type, test.comparison.actual, first),
                     " instead of ", show_element(declared.type, test.comparison.expected, first));
}

std::string GpuArrays::show_element(Element type, const void* array, std::size_t index) const {
  Bits bits = 0;
  copy(&bits, static_cast<const std::byte*>(array) + index * type.bytes, type.bytes);
  wait();
  const bool is_poison = type.is_real() && bits == ~Bits{0} >> (64 - 8 * type.bytes);
  return is_poison ? "unwritten" : show(type, bits);
}

DeviceArray<std::byte> GpuArrays::upload(const std::string& bytes) const {
  DeviceArray<std::byte> array(bytes.size());
  copy(array.data(), bytes.data(), bytes.size());
  return array;
}

void GpuArrays::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "a copy");
}

void GpuArrays::fill(void* to, int byte, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cudaMemsetAsync(to, byte, bytes, stream_), "filling an array");
}

void GpuArrays::wait() const { check_cuda(cudaStreamSynchronize(stream_), "waiting for the GPU"); }

}  // namespace ksweep::source
