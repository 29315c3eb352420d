// Keeps the ranks of a trial in step, or stands for a single one.
//
// A rank that fails leaves its request early, and the others would wait for it for ever. So before
// each collective step the ranks compare what they are about to do. If that differs, they have
// parted: none takes another collective step until they all conclude the request.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "device/device.hpp"
#include "worker/transport.hpp"

namespace ksweep {

class RankGroup {
 public:
  // `transport` is null for a single rank.
  explicit RankGroup(Transport* transport = nullptr);

  const RankLayout& layout() const { return layout_; }
  bool is_alone() const { return transport_ == nullptr; }
  bool have_parted() const { return have_parted_; }

  // Gives every rank the request that rank 0 has.
  std::string pass_on(std::string request);
  // Ends a request. Rank 0 gets the reply that stands for all.
  Reply conclude(Reply own);

  // The host's steps, which throw StepFailed if the ranks have parted.
  bool any(bool own);
  void start_together();
  // Makes the slowest rank's time the sample's, and adds each rank's as parts.
  void merge(Timing& timing, double communication_ms, double share);

  // A plugin's steps, which do not throw. `device` may be null.
  void barrier();
  void broadcast(void* bytes, std::size_t count, unsigned root, Device* device);
  void all_reduce(void* values, std::size_t count, std::uint32_t type, std::uint32_t op,
                  Device* device);

 private:
  enum class Step { conclude, any, start, merge, barrier, broadcast, all_reduce };
  using Details = std::array<std::size_t, 3>;

  bool meet(Step step, Details details = {});
  void require_meeting(Step step);
  template <class Exchange>
  void in_pieces(void* memory, std::size_t bytes, Device* device, bool sends, bool receives,
                 Exchange exchange);

  Transport* transport_;
  RankLayout layout_;
  bool have_parted_ = false;
  std::vector<std::byte> staging_;
};

}  // namespace ksweep
