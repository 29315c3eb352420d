// What a variant gets: the trial's launch configuration, and the means to launch kernels.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "combine.hpp"
#include "context.hpp"
#include "launch.hpp"
#include "problem_state.hpp"

namespace ksweep {
namespace detail {

// What a trial keeps for one of its GPUs, or for the CPU.
struct PartState {
  double share = 0;
  std::vector<std::function<void()>> combining;  // for when every GPU has been given its work
  std::map<std::string, Cached> unshared;        // of a trial that prepares alone
};

}  // namespace detail

class Run : public Context {
 public:
  Run(const Context& context, detail::ProblemState& state, std::vector<detail::Fit>& fits,
      detail::PartState& part)
      : Context(context), state_(state), fits_(fits), part_(part) {}

  bool on_gpu() const { return detail::on_gpu(*this); }
  Shape block() const { return {raw().block.x, raw().block.y, raw().block.z}; }
  // Not set when the experiment leaves the grid to the variant.
  Shape grid() const { return {raw().grid.x, raw().grid.y, raw().grid.z}; }
  // OpenMP is already set to this many threads.
  int threads() const { return static_cast<int>(raw().threads); }

  // How many runs one preparation is to serve, and so how much it is worth.
  std::uint64_t reuse() const { return raw().reuse; }

  // The array on the trial's device.
  template <class T>
  T* data(const Array<T>& array) const {
    return detail::typed_address(*this, array);
  }

  // The same for the input whose copy on the host is `values`; null if there is none.
  template <class T>
  const T* find_input(std::span<const T> values) const {
    for (const ksweep_array* array : state_.arrays) {
      if (array->host == values.data()) return static_cast<T*>(detail::address(*this, *array));
    }
    return nullptr;
  }

  // Outputs start poisoned, so a kernel that accumulates zeroes them first, as part of its time.
  template <class T>
  void zero(const Output<T>& output) const {
    detail::fill(*this, data(output), 0, output.host.size_bytes());
  }

  // A run has a part for each of its GPUs or ranks.
  unsigned part() const { return ranks().index() + gpu_index(); }
  unsigned parts() const { return std::max(ranks().count(), raw().gpu_count); }

  // This part's range of `count` items, which begins at a multiple of `step`.
  WorkShare share(std::size_t count, std::size_t step = 1) {
    const WorkShare own = WorkShare::of(count, part(), parts(), step);
    if (count > 0) record_share(static_cast<double>(own.size()) / static_cast<double>(count));
    return own;
  }
  // For a variant that divides the work in its own way: the fraction that is stored for this part.
  void record_share(double fraction) { part_.share = fraction; }

  // These two make one answer of the parts' copies of an output, when the variant has returned and
  // inside the timed region: their sum, or each part's `own` elements.
  template <class T>
  void add_up(const Output<T>& output) {
    if (parts() == 1 || gpu_index() != 0) return;
    part_.combining.emplace_back([context = &raw(), output] { detail::add_up(*context, output); });
  }
  template <class T>
  void gather(const Output<T>& output, WorkShare own) {
    if (parts() == 1) return;
    part_.combining.emplace_back(
        [context = Context(*this), output, own] { detail::gather(context, output, own); });
  }

  // For a variant's constructor: the one T(arguments...) that this problem's trials on this device
  // share, such as a reordered input. Each of them is credited with the time that it took.
  // Other numbers or text among the arguments make another T; other objects do not.
  template <class T, class... Arguments>
  T& shared(Arguments&&... arguments) {
    // Not by its name, which types in the unnamed namespaces of two files may share.
    const std::string key = detail::concatenate(&typeid(T)) +
                            (key_part(detail::gpu_ordinal(*this)) + ... + key_part(arguments));
    detail::Cached& cached = (raw().prepares_alone != 0 ? part_.unshared : state_.shared)[key];
    if (cached.value) {
      host()->add_phase(host(), "prepare", cached.ms);
    } else {
      Phase building = phase("prepare");
      cached.value = std::make_shared<T>(std::forward<Arguments>(arguments)...);
      cached.ms = building.end();
    }
    return *static_cast<T*>(cached.value.get());
  }

  // For a variant's constructor: becomes the trial's message, unless it fails.
  void warn(const std::string& message) const { host()->warn(host(), message.c_str()); }

  // For a variant's constructor: the trial is timed, but is `unverified` for this reason.
  void mark_unverified(const std::string& reason) const {
    host()->mark_unverified(host(), reason.c_str());
  }

  // For a variant with reports_time.
  void report_time(double ms) const { host()->report_time(host(), ms); }

  // A 1D grid with a thread for each of `count` items, for a kernel with no grid-stride loop.
  Shape blocks_for(std::size_t count) const {
    const std::size_t blocks = (count + block().volume() - 1) / block().volume();
    if (blocks > INT32_MAX) skip("a thread an item needs ", blocks, " blocks; a grid holds 2^31-1");
    return std::max(static_cast<unsigned>(blocks), 1U);
  }

  // Launches on the trial's stream with its block and grid. Arrays become device pointers.
  template <class... Params, class... Arguments>
  void launch(void (*kernel)(Params...), const Arguments&... arguments) {
    launch(Launch{}, kernel, arguments...);
  }

  template <class... Params, class... Arguments>
  void launch(const Launch& how, void (*kernel)(Params...), const Arguments&... arguments) {
    static_assert(sizeof...(Params) == sizeof...(Arguments), "the kernel takes other arguments");
    std::tuple<std::remove_cv_t<Params>...> values(argument(arguments)...);
    std::apply(
        [&](auto&... value) {
          std::array<void*, sizeof...(Params) + 1> addresses{static_cast<void*>(&value)...};
          launch_untyped(how, reinterpret_cast<const void*>(kernel), addresses.data());
        },
        values);
  }

#ifdef KSWEEP_CUDA
  cudaStream_t stream() const { return detail::gpu_stream(*this); }
  int attribute(cudaDeviceAttr which) const {
    return detail::gpu_attribute(which, detail::gpu_ordinal(*this));
  }

  // How many blocks of `kernel` the GPU holds at once: the size of an automatic grid.
  template <class... Params>
  unsigned resident_blocks(void (*kernel)(Params...), const Launch& how = {}) {
    return fit(how, reinterpret_cast<const void*>(kernel)).resident_blocks;
  }

  // For a kernel that was loaded at run time; `arguments` point to the values.
  void launch_loaded(const Launch& how, const void* kernel, void** arguments) {
    launch_untyped(how, kernel, arguments);
  }

  template <class T>
  void zero(const DeviceArray<T>& array) const {
    detail::fill(*this, array.data(), 0, array.size() * sizeof(T));
  }

  // Copies between any two places and waits, so an async variant cannot use it in its run.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    detail::copy_and_wait(*this, to, from, count * sizeof(T));
  }

  template <std::ranges::contiguous_range Values>
  DeviceArray<std::ranges::range_value_t<Values>> upload(const Values& values) const {
    DeviceArray<std::ranges::range_value_t<Values>> array(std::ranges::size(values));
    copy(array.data(), std::ranges::data(values), array.size());
    return array;
  }
#endif

 private:
  template <class T>
  static std::string key_part(const T& argument) {
    if constexpr (std::is_enum_v<T>) {
      return key_part(static_cast<long long>(argument));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string_view>) {
      return detail::concatenate('\0', argument);
    } else if constexpr (std::is_same_v<T, Shape>) {
      return key_part(argument.x) + key_part(argument.y) + key_part(argument.z);
    } else {
      return "";
    }
  }

  template <class T>
  const T& argument(const T& value) const {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): copied by the only caller
  }
  template <class T>
  T* argument(const Array<T>& array) const {
    return data(array);
  }

#ifdef KSWEEP_CUDA
  template <class T>
  T* argument(const DeviceArray<T>& array) const {
    return array.data();
  }

  detail::Fit fit(const Launch& how, const void* kernel) {
    const Shape shape = how.block.is_set() ? how.block : block();
    return detail::find_fit(fits_, kernel, shape.volume(), how.shared_bytes,
                            detail::gpu_ordinal(*this));
  }

  void launch_untyped(const Launch& how, const void* kernel, void** arguments) {
    cudaStream_t queue = stream();
    const detail::Fit resources = fit(how, kernel);
    const bool swept = !how.block.is_set();
    const Shape threads = swept ? block() : how.block;
    Shape blocks = how.grid;
    if (!blocks.is_set()) blocks = swept && grid().is_set() ? grid() : resources.resident_blocks;
    if (blocks.y > 65535 || blocks.z > 65535) {
      skip("the grid ", blocks.x, 'x', blocks.y, 'x', blocks.z, " is over 65535 in y or z");
    }
    check_cuda(how.cooperative
                   ? cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments,
                                                 how.shared_bytes, queue)
                   : cudaLaunchKernel(kernel, blocks, threads, arguments, how.shared_bytes, queue),
               "launching a kernel");
    if (raw().record_launches == 0) return;
    const ksweep_launch record{sizeof record,       swept,
                               threads.raw(),       blocks.raw(),
                               resources.registers, resources.shared_bytes,
                               resources.occupancy};
    host()->record_launch(host(), &record);
  }
#else
  static void launch_untyped(const Launch& /*how*/, const void* /*kernel*/, void** /*arguments*/) {
    fail("the plugin was built without CUDA");
  }
#endif

  detail::ProblemState& state_;
  std::vector<detail::Fit>& fits_;
  detail::PartState& part_;
};

}  // namespace ksweep
