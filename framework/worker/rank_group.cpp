#include "worker/rank_group.hpp"

#include <ksweep/abi.h>

#include <algorithm>
#include <utility>

#include "core/step_failed.hpp"
#include "worker/rank_replies.hpp"

namespace ksweep {
namespace {

using enum Transport::Waiting;

constexpr std::size_t piece_bytes = std::size_t{16} << 20;

// No exception may pass through the plugin. The error stays, and is met again after its call.
template <class Step>
void ignoring_errors(Step step) {
  try {
    step();
  } catch (const DeviceError&) {
    return;
  }
}

}  // namespace

RankGroup::RankGroup(Transport* transport) : transport_(transport) {
  if (is_alone()) return;
  layout_ = transport->layout();
  staging_.resize(piece_bytes);
}

std::string RankGroup::pass_on(std::string request) {
  if (is_alone()) return request;
  std::int64_t length = std::ssize(request);
  transport_->find_largest({&length, 1}, restfully);
  request.resize(length);
  transport_->broadcast(request.data(), request.size(), 0);
  return request;
}

Reply RankGroup::conclude(Reply own) {
  if (is_alone()) return own;
  if (have_parted_) blame_parting(own);
  meet(Step::conclude);
  have_parted_ = false;
  // The ranks that parted in mid-request get here later, and gathering waits keenly.
  meet(Step::conclude);
  std::vector<Reply> replies;
  for (const std::string& bytes : transport_->gather(encode(own))) {
    replies.push_back(decode_reply(bytes));
  }
  return replies.empty() ? own : merge_replies(std::move(replies));
}

bool RankGroup::any(bool own) {
  if (is_alone()) return own;
  require_meeting(Step::any);
  std::int64_t value = own ? 1 : 0;
  transport_->find_largest({&value, 1}, keenly);
  return value != 0;
}

void RankGroup::start_together() {
  if (is_alone()) return;
  require_meeting(Step::start);
  // Some may have slept through that meeting.
  barrier();
}

void RankGroup::merge(Timing& timing, double communication_ms, double share) {
  if (is_alone()) return;
  require_meeting(Step::merge);
  const std::array own{timing.ms, communication_ms, share, static_cast<double>(timing.doubt)};
  std::vector<double> all(own.size() * layout_.count);
  std::ranges::copy(own, all.data() + own.size() * layout_.rank);
  transport_->all_reduce(all.data(), all.size(), KSWEEP_REAL, KSWEEP_SUM);
  for (unsigned rank = 0; rank < layout_.count; ++rank) {
    const double* of_rank = all.data() + own.size() * rank;
    const std::string name = std::to_string(rank);
    timing.ms = std::max(timing.ms, of_rank[0]);
    timing.parts.push_back({name, of_rank[0], Part::Kind::rank, of_rank[2]});
    if (of_rank[1] > 0) timing.parts.push_back({name, of_rank[1], Part::Kind::communication});
    timing.doubt = std::max(timing.doubt, static_cast<Doubt>(of_rank[3]));
  }
}

void RankGroup::barrier() {
  if (!is_alone()) meet(Step::barrier);
}

void RankGroup::broadcast(void* bytes, std::size_t count, unsigned root, Device* device) {
  if (is_alone() || !meet(Step::broadcast, {count, root})) return;
  const bool is_root = root == layout_.rank;
  in_pieces(bytes, count, device, is_root, !is_root,
            [&](void* piece, std::size_t size) { transport_->broadcast(piece, size, root); });
}

void RankGroup::all_reduce(void* values, std::size_t count, std::uint32_t type, std::uint32_t op,
                           Device* device) {
  constexpr std::size_t value_bytes = 8;
  if (is_alone() || !meet(Step::all_reduce, {count, type, op})) return;
  in_pieces(values, count * value_bytes, device, true, true, [&](void* piece, std::size_t size) {
    transport_->all_reduce(piece, size / value_bytes, type, op);
  });
}

bool RankGroup::meet(Step step, Details details) {
  if (have_parted_) return false;
  // The largest of a number and of its complement show whether all ranks gave the same.
  const std::array intent{static_cast<std::size_t>(step), details[0], details[1], details[2]};
  std::array<std::int64_t, 2 * intent.size()> own{};
  for (std::size_t i = 0; i < intent.size(); ++i) {
    own.at(2 * i) = static_cast<std::int64_t>(intent.at(i));
    own.at(2 * i + 1) = ~own.at(2 * i);
  }
  auto largest = own;
  transport_->find_largest(largest, step >= Step::barrier ? keenly : restfully);
  have_parted_ = largest != own;
  return !have_parted_;
}

void RankGroup::require_meeting(Step step) {
  if (!meet(step)) throw StepFailed(Status::error, "the ranks have parted");
}

template <class Exchange>
void RankGroup::in_pieces(void* memory, std::size_t bytes, Device* device, bool sends,
                          bool receives, Exchange exchange) {
  bool is_staged = false;
  if (device != nullptr && bytes > 0 && !transport_->takes_gpu_memory()) {
    // Memory that cannot be located is on a GPU that has failed.
    is_staged = true;
    ignoring_errors([&] { is_staged = device->is_on_gpu(memory); });
  }
  for (std::size_t done = 0; done < bytes; done += piece_bytes) {
    const std::size_t size = std::min(piece_bytes, bytes - done);
    void* piece = static_cast<std::byte*>(memory) + done;
    if (is_staged && sends) ignoring_errors([&] { device->copy(staging_.data(), piece, size); });
    exchange(is_staged ? staging_.data() : piece, size);
    if (is_staged && receives) ignoring_errors([&] { device->copy(piece, staging_.data(), size); });
  }
}

}  // namespace ksweep
