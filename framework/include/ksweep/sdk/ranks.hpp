// The processes that run one trial together. With one rank, every call leaves its data as it is.
#pragma once

#include <ksweep/abi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "failure.hpp"

namespace ksweep {

// The items from `first` up to `end`, which fall to one rank or GPU.
struct WorkShare {
  std::size_t first = 0, end = 0;

  constexpr std::size_t size() const { return end - first; }

  // Share number `part` of `parts`. Shares begin at multiples of `step`, and differ by at most one.
  static constexpr WorkShare of(std::size_t count, std::size_t part, std::size_t parts,
                                std::size_t step = 1) {
    const std::size_t steps = count / step + (count % step != 0 ? 1 : 0);
    const auto start = [&](std::size_t i) {
      return std::min(count, (i * (steps / parts) + std::min(i, steps % parts)) * step);
    };
    return {start(part), start(part + 1)};
  }
};

// All ranks must make the same calls in the same order. The data may be on the host or on the
// trial's GPU, whose stream is waited for first. If another rank has failed, a call throws.
class Ranks {
 public:
  explicit Ranks(const ksweep_context& raw) : raw_(raw), host_(raw.host) {}

  unsigned index() const { return raw_.rank; }
  unsigned count() const { return raw_.rank_count; }

  void barrier() const {
    host_->barrier(host_);
    require_company();
  }

  template <class T>
  void broadcast(T* values, std::size_t size, unsigned root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>, "values travel as bytes");
    host_->broadcast(host_, values, size * sizeof(T), root);
    require_company();
  }

  // `op` is KSWEEP_SUM, KSWEEP_MIN or KSWEEP_MAX. Integers are compared as signed ones.
  template <class T>
  void all_reduce(T* values, std::size_t size, std::uint32_t op = KSWEEP_SUM) const {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) == 8, "use double or a 64-bit integer");
    host_->all_reduce(host_, values, size, std::is_integral_v<T> ? KSWEEP_INTEGER : KSWEEP_REAL,
                      op);
    require_company();
  }

  // Each rank has filled its `own` share of `values`, and gets those of all the others.
  template <class T>
  void all_gather(T* values, WorkShare own) const {
    if (count() == 1) return;
    std::vector<std::uint64_t> bounds(2 * std::size_t{count()});
    bounds[2 * index()] = own.first;
    bounds[2 * index() + 1] = own.size();
    all_reduce(bounds.data(), bounds.size());
    for (unsigned root = 0; root < count(); ++root) {
      broadcast(values + bounds[2 * root], bounds[2 * root + 1], root);
    }
  }

 private:
  void require_company() const {
    if (count() > 1 && host_->collectives_failed(host_) != 0) fail("a collective call failed");
  }

  const ksweep_context& raw_;
  const ksweep_host* host_;
};

}  // namespace ksweep
