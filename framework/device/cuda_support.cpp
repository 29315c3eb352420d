#include "device/cuda_support.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/stopwatch.hpp"
#include "device/nvml.hpp"

namespace ksweep {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain_absence(cudaError_t result, int driver) {
  if (driver == 0) {
    return "no NVIDIA driver is installed (on Colab choose a GPU runtime; in a container pass "
           "--nv or --gpus all)";
  }
  if (result == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the driver is too old: it runs CUDA {}, and ksweep was built with {}; update the driver "
        "or build with an older toolkit",
        version_text(driver), version_text(CUDART_VERSION));
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"); result == cudaErrorNoDevice) {
    return visible != nullptr ? fmt::format("CUDA_VISIBLE_DEVICES='{}' shows no GPU", visible)
                              : "the driver finds no GPU (under Slurm, ask for one with --gres)";
  }
  return fmt::format("CUDA cannot start: {}", cudaGetErrorString(result));
}

}  // namespace

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  // An error that comes back after it was cleared has ruined the context.
  const bool sticky = cudaDeviceSynchronize() != cudaSuccess;
  const Status status = result == cudaErrorMemoryAllocation ? Status::out_of_memory
                        : sticky                            ? Status::crashed
                                                            : Status::error;
  if (result == cudaErrorNoKernelImageForDevice) {
    doing = "build ksweep for this GPU, whose architecture `ksweep devices` shows";
  }
  throw DeviceError(status, fmt::format("{}: {} ({})", doing, cudaGetErrorString(result),
                                        cudaGetErrorName(result)));
}

double ms_between(cudaEvent_t start, cudaEvent_t stop) {
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start, stop), "reading the timer");
  return std::round(ms * 1e6) / 1e6;
}

Timing await_events(cudaEvent_t start, cudaEvent_t stop, Device& device, const TimerSetup& setup) {
  check(cudaEventSynchronize(stop), "the GPU stopped");
  const Stopwatch since_stop;
  device.synchronize();
  const double lingered_ms = since_stop.ms();
  const double ms = ms_between(start, stop);
  if (setup.awaits_all && setup.gate_ms == 0) return {ms};
  // Longer than an idle GPU takes to answer means work on a stream of the plugin's own.
  const Stopwatch idle;
  device.synchronize();
  const bool escaped = lingered_ms > std::max(0.005 + 2 * idle.ms(), 0.01 * ms);
  return {ms, escaped ? Doubt::work_escaped : Doubt::none};
}

double free_gpu_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  return static_cast<double>(free);
}

DeviceInfo describe_gpu(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describing the GPU");
  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) uuid += '-';
    uuid += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[i]));
  }
  return {fmt::format("cuda:{}", ordinal),
          ordinal,
          properties.name,
          uuid,
          fmt::format("sm_{}{}", properties.major, properties.minor),
          static_cast<unsigned>(properties.multiProcessorCount),
          properties.totalGlobalMem};
}

int count_gpus() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for GPUs");
  return count;
}

void find_gpus(Machine& machine) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (result != cudaSuccess || count == 0) {
    machine.why_no_gpu = explain_absence(result, driver);
    return;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    DeviceInfo& gpu = machine.gpus.emplace_back(describe_gpu(ordinal));
    gpu.busy_percent = Telemetry(gpu.uuid).busy_percent();
  }
  const std::string release = driver_version();
  machine.driver = release.empty() ? "CUDA " + version_text(driver)
                                   : fmt::format("{} (CUDA {})", release, version_text(driver));
}

}  // namespace ksweep
