#include <algorithm>
#include <ksweep/sdk/device.cuh>

#include "total.hpp"

namespace contraction {
namespace {

using ksweep::check_cuda;

template <class To, class From>
__global__ void transfer(To* to, const From* from, std::size_t count, bool adds) {
  for (const std::size_t i : ksweep::grid_stride(count)) to[i] = adds ? to[i] + from[i] : from[i];
}

template <class To, class From>
void launch_transfer(cudaStream_t stream, To* to, const From* from, std::size_t count, bool adds) {
  const auto blocks = static_cast<unsigned>(std::min<std::size_t>(count / 256 + 1, 1 << 16));
  transfer<<<blocks, 256, 0, stream>>>(to, from, count, adds);
}

// Makes the trial's first GPU the current one for a while.
class OnFirstGpu {
 public:
  explicit OnFirstGpu(const ksweep::Run& run) : own_(run.raw().gpus[run.gpu_index()].ordinal) {
    check_cuda(cudaSetDevice(run.raw().gpus[0].ordinal), "selecting the GPU");
  }
  ~OnFirstGpu() { cudaSetDevice(own_); }
  OnFirstGpu(const OnFirstGpu&) = delete;
  OnFirstGpu& operator=(const OnFirstGpu&) = delete;

 private:
  int own_;
};

}  // namespace

Total::Total(const Problem& problem, const ksweep::Run& run) {
  const auto elements = static_cast<std::size_t>(problem.network.size(problem.network.output));
  if (run.ranks().count() > 1 && problem.is_single()) {
    widened_ = ksweep::DeviceArray<double>(elements * problem.parts);
  }
  if (run.gpu_index() == 0) return;
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  done_.reset(event, cudaEventDestroy);
  // The kernel asks for no pooled memory, which would come from this part's own GPU.
  const OnFirstGpu first(run);
  copy_ = ksweep::DeviceArray<std::byte>(elements * problem.element_bytes());
}

// The first GPU has been given its own work already, since the GPUs are called in turn.
template <class Real>
void Total::add_to_first_gpu(const ksweep::Output<Real>& result, const ksweep::Run& run) const {
  const ksweep_gpu& first = run.raw().gpus[0];
  check_cuda(
      cudaMemcpyPeerAsync(copy_.data(), first.ordinal, run.data(result),
                          run.raw().gpus[run.gpu_index()].ordinal, copy_.bytes(), run.stream()),
      "sending a result to the first GPU");
  check_cuda(cudaEventRecord(done_.get(), run.stream()));
  const OnFirstGpu current(run);
  auto* stream = static_cast<cudaStream_t>(first.stream);
  check_cuda(cudaStreamWaitEvent(stream, done_.get()));
  launch_transfer(stream, static_cast<Real*>(result.raw->gpus[0]),
                  reinterpret_cast<const Real*>(copy_.data()), result.size(), true);
}

template <class Real>
void Total::add_over_ranks(const ksweep::Output<Real>& result, const ksweep::Run& run) const {
  if constexpr (std::is_same_v<Real, double>) {
    run.ranks().all_reduce(run.data(result), result.size());
  } else {
    launch_transfer(run.stream(), widened_.data(), run.data(result), result.size(), false);
    run.ranks().all_reduce(widened_.data(), result.size());
    launch_transfer(run.stream(), run.data(result), widened_.data(), result.size(), false);
  }
}

void Total::add(const Problem& problem, const ksweep::Run& run) const {
  std::visit(
      [&](const auto& arrays) {
        if (run.gpu_index() != 0) add_to_first_gpu(arrays.result, run);
        if (run.ranks().count() > 1) add_over_ranks(arrays.result, run);
      },
      problem.arrays);
}

}  // namespace contraction
