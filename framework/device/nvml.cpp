// Some toolkits lack nvml.h, so the few calls that are needed are declared here.
#include "device/nvml.hpp"

#include <dlfcn.h>

#include <array>
#include <utility>

#include "support/text.hpp"

namespace ksweep {
namespace {

// A reading takes longer than a short kernel, and the clocks change far more slowly.
constexpr double reading_interval_ms = 25;
constexpr int multiprocessor_clock = 1;

// Being idle, or held at clocks that the user chose, is not throttling.
constexpr std::array<std::pair<unsigned long long, const char*>, 5> throttle_reasons{{
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x20, "heat"},
    {0x40, "heat (hardware)"},
    {0x80, "power brake"},
}};

template <class... Arguments>
bool call_in(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    return call_in(opened, "nvmlInit_v2") ? opened : nullptr;
  }();
  return call_in(library, name, arguments...);
}

}  // namespace

std::string driver_version() {
  std::array<char, 96> version{};
  call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size() - 1));
  return version.data();
}

Telemetry::Telemetry(const std::string& uuid) {
  if (!call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &handle_)) handle_ = nullptr;
}

std::optional<double> Telemetry::joules() const {
  unsigned long long millijoules = 0;
  if (handle_ == nullptr || !call("nvmlDeviceGetTotalEnergyConsumption", handle_, &millijoules)) {
    return std::nullopt;
  }
  return static_cast<double>(millijoules) / 1000;
}

unsigned Telemetry::busy_percent() const {
  std::array<unsigned, 2> cores_and_memory{};
  if (handle_ != nullptr) call("nvmlDeviceGetUtilizationRates", handle_, cores_and_memory.data());
  return cores_and_memory[0];
}

void Telemetry::annotate(Sample& sample) {
  if (handle_ == nullptr) return;
  if (!since_reading_ || since_reading_->ms() > reading_interval_ms) {
    call("nvmlDeviceGetClockInfo", handle_, multiprocessor_clock, &clock_mhz_);
    unsigned long long bits = 0;
    if (!call("nvmlDeviceGetCurrentClocksEventReasons", handle_, &bits)) {
      call("nvmlDeviceGetCurrentClocksThrottleReasons", handle_, &bits);
    }
    std::vector<std::string> reasons;
    for (const auto& [bit, reason] : throttle_reasons) {
      if ((bits & bit) != 0) reasons.emplace_back(reason);
    }
    throttled_ = join(reasons, ", ");
    since_reading_.emplace();
  }
  sample.clock_mhz = clock_mhz_;
  sample.throttled = throttled_;
}

}  // namespace ksweep
