// Several GPUs that run one trial. Events on different GPUs cannot be compared, so the first
// GPU's stream starts the others and waits for them, and its clock gives the whole time.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/stopwatch.hpp"
#include "device/cuda_support.hpp"
#include "device/cupti.hpp"
#include "device/profiler_range.hpp"

namespace ksweep {
namespace {

cudaEvent_t make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "setting up the GPU");
  return event;
}

struct Member {
  // Opening makes the GPU current, so the events are its own.
  explicit Member(int ordinal) : device(open_gpu(ordinal)), queue(device->streams().front()) {}

  cudaStream_t stream() const { return static_cast<cudaStream_t>(queue.stream); }

  std::unique_ptr<Device> device;
  GpuStream queue;
  cudaEvent_t start = make_event();
  cudaEvent_t share_done = make_event();
  cudaEvent_t stop = make_event();
  bool has_ended_share = false;
};

class GpuGroup : public Device {
 public:
  explicit GpuGroup(const std::vector<int>& ordinals)
      : members_(ordinals.begin(), ordinals.end()) {}

  std::vector<GpuStream> streams() const override {
    std::vector<GpuStream> all;
    all.reserve(members_.size());
    for (const Member& member : members_) all.push_back(member.queue);
    return all;
  }

  void make_current() override { members_.front().device->make_current(); }

  void synchronize() override {
    on_each([](Device& device) { device.synchronize(); });
  }

  void flush_cache(Timer timer, unsigned threads, const Ranges& ranges) override {
    on_each([&](Device& device) { device.flush_cache(timer, threads, ranges); });
  }

  bool is_shared() override {
    bool is_any = false;
    on_each([&](Device& device) { is_any = is_any || device.is_shared(); });
    return is_any;
  }

  double free_bytes() override {
    double least = std::numeric_limits<double>::infinity();
    on_each([&](Device& device) { least = std::min(least, device.free_bytes()); });
    return least;
  }

  // The first GPU's clock, and the throttling of any.
  void annotate(Sample& sample) override {
    std::string throttled;
    on_each([&](Device& device) {
      device.annotate(sample);
      if (!sample.throttled.empty()) throttled = sample.throttled;
    });
    sample.throttled = throttled;
  }

  Timing time(const TimerSetup& setup, const std::function<void()>& body) override {
    synchronize();
    make_current();
    pause_cupti();
    const ProfilerRange range(setup.is_trials_own ? "run" : nullptr);
    const Stopwatch stopwatch;
    enqueue_between_events(body, setup.awaits_all);
    Timing timing = await_events(members_.front().start, members_.front().stop, *this, setup);
    if (setup.timer == Timer::wall) timing = {stopwatch.ms()};
    for (const Member& member : members_) {
      timing.parts.push_back({fmt::format("{} cuda:{}", timing.parts.size(), member.queue.ordinal),
                              ms_between(member.start, member.share_done), Part::Kind::gpu});
    }
    return timing;
  }

  void end_share(unsigned gpu) override {
    if (gpu >= members_.size()) return;
    Member& member = members_[gpu];
    if (!member.has_ended_share) cudaEventRecord(member.share_done, member.stream());
    member.has_ended_share = true;
  }

 private:
  // Backwards, so that the first GPU has the last word.
  template <class Step>
  void on_each(Step step) {
    for (std::size_t gpu = members_.size(); gpu-- > 0;) {
      const CurrentGpu current(members_[gpu].queue.ordinal);
      step(*members_[gpu].device);
    }
  }

  // A failure here comes back when the events are read.
  void enqueue_between_events(const std::function<void()>& body, bool awaits_all) {
    const Member& first = members_.front();
    for (Member& member : members_) {
      if (&member != &first) cudaStreamWaitEvent(member.stream(), first.start);
      cudaEventRecord(member.start, member.stream());
      member.has_ended_share = false;
    }
    body();
    for (unsigned gpu = 0; gpu < members_.size(); ++gpu) end_share(gpu);
    if (awaits_all) synchronize();
    for (std::size_t gpu = 1; gpu < members_.size(); ++gpu) {
      cudaEventRecord(members_[gpu].stop, members_[gpu].stream());
      cudaStreamWaitEvent(first.stream(), members_[gpu].stop);
    }
    cudaEventRecord(first.stop, first.stream());
  }

  std::vector<Member> members_;
};

}  // namespace

std::unique_ptr<Device> open_gpus(const std::vector<int>& ordinals) {
  if (ordinals.size() == 1) return open_gpu(ordinals.front());
  return std::make_unique<GpuGroup>(ordinals);
}

}  // namespace ksweep
