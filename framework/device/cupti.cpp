#include "device/cupti.hpp"

#include <cupti_activity.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

namespace ksweep {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 20;
// A sample's parts are stored with it, and a library may have thousands of kernels.
constexpr std::size_t most_names = 32;
constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET,
                                  CUPTI_ACTIVITY_KIND_MEMCPY};

struct Traced {
  std::string name;
  std::uint64_t start_ns;
  std::uint64_t end_ns;
};

// CUPTI is one for the process, and may deliver its records from a thread of its own.
struct Tracer {
  void* library = nullptr;
  bool is_tracing = false;
  std::mutex mutex;
  std::vector<Traced> activities;
};

Tracer& tracer() {
  static Tracer one;
  return one;
}

#define CUPTI_CALL(function, ...) \
  reinterpret_cast<decltype(&(function))>(dlsym(tracer().library, #function))(__VA_ARGS__)

void* open_library() {
  const std::string name = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
  std::vector<std::string> folders{"", KSWEEP_CUPTI_FOLDER "/"};
  for (const char* toolkit :
       {static_cast<const char*>(std::getenv("CUDA_HOME")), "/usr/local/cuda"}) {
    if (toolkit == nullptr) continue;
    for (const char* inside : {"/lib64/", "/extras/CUPTI/lib64/"}) {
      folders.push_back(std::string(toolkit) + inside);
    }
  }
  for (const std::string& folder : folders) {
    if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) return library;
  }
  return nullptr;
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
  *size = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;
}

// Later versions of these records only add members after the ones that are read.
Traced read_record(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto* fill = reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    return {"(memset)", fill->start, fill->end};
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto* copy = reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    return {"(copy)", copy->start, copy->end};
  }
  const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  return {kernel->name != nullptr ? kernel->name : "", kernel->start, kernel->end};
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t filled) {
  const std::scoped_lock lock(tracer().mutex);
  CUpti_Activity* record = nullptr;
  while (CUPTI_CALL(cuptiActivityGetNextRecord, buffer, filled, &record) == CUPTI_SUCCESS) {
    if (std::ranges::count(traced_kinds, record->kind) == 0) continue;
    tracer().activities.push_back(read_record(record));
  }
  std::free(buffer);
}

std::vector<Traced> collect() {
  CUPTI_CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(tracer().mutex);
  return std::exchange(tracer().activities, {});
}

CUptiResult resume() {
  if (std::exchange(tracer().is_tracing, true)) return CUPTI_SUCCESS;
  for (const CUpti_ActivityKind kind : traced_kinds) {
    if (const CUptiResult result = CUPTI_CALL(cuptiActivityEnable, kind); result != CUPTI_SUCCESS) {
      pause_cupti();
      return result;
    }
  }
  return CUPTI_SUCCESS;
}

// "count<4>" for "void graph::(anonymous namespace)::count<4>(int*)".
std::string short_name(const std::string& mangled) {
  // A C name such as "f" would pass for a mangled type.
  if (!mangled.starts_with("_Z")) return mangled;
  char* demangled = abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr);
  if (demangled == nullptr) return mangled;
  std::string whole = demangled;
  std::free(demangled);
  const std::string anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = whole.find(anonymous)) != std::string::npos;) {
    whole.erase(at, anonymous.size());
  }
  std::string name;
  int depth = 0;
  for (const char c : whole) {
    depth += c == '<' ? 1 : c == '>' ? -1 : 0;
    if (depth == 0 && c == '(') break;
    name += c;
    if (depth == 0 && (c == ' ' || c == ':')) name.clear();
  }
  constexpr std::size_t longest = 100;
  return name.size() <= longest ? name : name.substr(0, longest) + "...";
}

void add_part(std::vector<Part>& parts, const Traced& activity) {
  static std::map<std::string, std::string> short_names;
  const auto [known, is_new] = short_names.try_emplace(activity.name);
  if (is_new) known->second = short_name(activity.name);
  auto part = std::ranges::find(parts, known->second, &Part::name);
  if (part == parts.end() && parts.size() <= most_names) {
    const bool is_last = parts.size() == most_names;
    parts.push_back({is_last ? "(others)" : known->second, 0, Part::Kind::kernel});
    part = parts.end();
  }
  (part == parts.end() ? parts.back() : *part).ms +=
      static_cast<double>(activity.end_ns - activity.start_ns) / 1e6;
}

std::string open_and_try() {
  tracer().library = open_library();
  if (tracer().library == nullptr) {
    return fmt::format("libcupti.so.{} was not found; add its folder to LD_LIBRARY_PATH",
                       CUDA_VERSION / 1000);
  }
  CUptiResult result = CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
  if (result == CUPTI_SUCCESS) result = resume();
  if (result == CUPTI_SUCCESS) return "";
  const char* reason = "an unknown error";
  CUPTI_CALL(cuptiGetResultString, result, &reason);
  return fmt::format("CUPTI refused with {}, as it does under a profiler", reason);
}

}  // namespace

std::string start_cupti() {
  static const std::string obstacle = open_and_try();
  return obstacle;
}

void begin_cupti_trace() {
  if (resume() != CUPTI_SUCCESS) throw DeviceError(Status::error, "CUPTI cannot trace again");
  collect();
}

Timing end_cupti_trace(const std::string& ignored_kernel) {
  std::vector<Traced> activities = collect();
  std::erase_if(activities, [&](const Traced& activity) {
    return activity.name.find(ignored_kernel) != std::string::npos;
  });
  std::ranges::sort(activities, {}, &Traced::start_ns);
  Timing timing;
  for (const Traced& activity : activities) {
    if (activity.start_ns == 0 || activity.end_ns < activity.start_ns) {
      throw DeviceError(Status::error, "CUPTI lost a timestamp; use another timer for this run");
    }
    const std::uint64_t span_ns = activity.end_ns - activities.front().start_ns;
    timing.ms = std::max(timing.ms, static_cast<double>(span_ns) / 1e6);
    add_part(timing.parts, activity);
  }
  return timing;
}

void pause_cupti() {
  if (!std::exchange(tracer().is_tracing, false)) return;
  for (const CUpti_ActivityKind kind : traced_kinds) CUPTI_CALL(cuptiActivityDisable, kind);
}

}  // namespace ksweep
