#include "device/cupti.hpp"

#include <cupti_activity.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "support/toolkits.hpp"

namespace ksweep {
namespace {

// Each sample takes new ones, so they are small.
constexpr std::size_t buffer_bytes = std::size_t{32} << 10;
// A sample's parts are stored with it, and a library may have thousands of kernels.
constexpr std::size_t most_names = 32;
// A call that takes longer does more than launch.
constexpr std::uint64_t longest_launch_ns = 100'000;
constexpr std::array other_kinds{CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMCPY,
                                 CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER};

// Work on the GPU, or a call on the host.
struct Traced {
  const char* name;  // CUPTI keeps its names for good
  std::uint64_t start_ns;
  std::uint64_t end_ns;
  std::uint32_t call;   // the number of the call that it came from
  std::uint32_t queue;  // its stream, or a call's thread
  bool is_from_graph = false;
  double blocks = 0;
};

// CUPTI is one for the process, and may deliver its records from a thread of its own.
struct Tracer {
  void* library = nullptr;
  std::optional<CUpti_ActivityKind> kernel_kind;  // while it is tracing
  std::mutex mutex;
  std::vector<Traced> work;
  std::vector<Traced> calls;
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
  for (const std::string& programs : toolkit_folders()) {
    for (const char* beside : {"/../lib64/", "/../extras/CUPTI/lib64/"})
      folders.push_back(programs + beside);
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
void keep(const CUpti_Activity* record) {
  const auto of_work = [](const char* name, const auto* work) {
    return Traced{name,           work->start,       work->end, work->correlationId,
                  work->streamId, work->graphId != 0};
  };
  const CUpti_ActivityKind kind = record->kind;
  if (kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    tracer().work.push_back(
        of_work("(memset)", reinterpret_cast<const CUpti_ActivityMemset4*>(record)));
  } else if (kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    tracer().work.push_back(
        of_work("(copy)", reinterpret_cast<const CUpti_ActivityMemcpy5*>(record)));
  } else if (kind == CUPTI_ACTIVITY_KIND_KERNEL || kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    tracer()
        .work.emplace_back(of_work(kernel->name != nullptr ? kernel->name : "", kernel))
        .blocks = 1.0 * kernel->gridX * kernel->gridY * kernel->gridZ;
  } else if (kind == CUPTI_ACTIVITY_KIND_RUNTIME || kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    const auto* call = reinterpret_cast<const CUpti_ActivityAPI*>(record);
    tracer().calls.push_back({"", call->start, call->end, call->correlationId, call->threadId});
  }
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t filled) {
  const std::scoped_lock lock(tracer().mutex);
  CUpti_Activity* record = nullptr;
  while (CUPTI_CALL(cuptiActivityGetNextRecord, buffer, filled, &record) == CUPTI_SUCCESS)
    keep(record);
  std::free(buffer);
}

bool has_traced_work() {
  const std::scoped_lock lock(tracer().mutex);
  return !tracer().work.empty();
}

CUptiResult resume(bool is_serial) {
  const CUpti_ActivityKind wanted =
      is_serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  const std::optional<CUpti_ActivityKind> before = std::exchange(tracer().kernel_kind, wanted);
  if (before == wanted) return CUPTI_SUCCESS;
  if (before) CUPTI_CALL(cuptiActivityDisable, *before);
  CUptiResult result = CUPTI_CALL(cuptiActivityEnable, wanted);
  for (const CUpti_ActivityKind kind : other_kinds) {
    if (!before && result == CUPTI_SUCCESS) result = CUPTI_CALL(cuptiActivityEnable, kind);
  }
  if (result != CUPTI_SUCCESS) pause_cupti();
  return result;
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

void add_work(Trace& trace, std::vector<Traced>& work) {
  std::ranges::sort(work, {}, &Traced::start_ns);
  for (const Traced& one : work) {
    trace.is_whole = trace.is_whole && one.start_ns != 0 && one.end_ns >= one.start_ns;
    trace.is_one_queue =
        trace.is_one_queue && !one.is_from_graph && one.queue == work.front().queue;
    trace.ms = std::max(trace.ms, static_cast<double>(one.end_ns - work.front().start_ns) / 1e6);
    trace.kernels += one.blocks > 0 ? 1 : 0;
    trace.blocks += one.blocks;
    add_part(trace.parts, one);
  }
}

// The driver's calls lie within the runtime's.
void add_calls(Trace& trace, std::vector<Traced>& calls) {
  std::ranges::sort(calls, {}, &Traced::start_ns);
  for (std::uint64_t counted_to_ns = 0; const Traced& call : calls) {
    if (call.start_ns < counted_to_ns) continue;
    counted_to_ns = call.end_ns;
    ++trace.calls;
    trace.calls_ms +=
        static_cast<double>(std::min(call.end_ns - call.start_ns, longest_launch_ns)) / 1e6;
  }
}

std::string open_and_try() {
  load_cupti();
  if (tracer().library == nullptr) {
    return fmt::format("libcupti.so.{} was not found; add its folder to LD_LIBRARY_PATH",
                       CUDA_VERSION / 1000);
  }
  CUptiResult result = CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
  if (result == CUPTI_SUCCESS) result = resume(false);
  if (result == CUPTI_SUCCESS) return "";
  const char* reason = "an unknown error";
  CUPTI_CALL(cuptiGetResultString, result, &reason);
  return fmt::format("CUPTI refused with {}, as it does under a profiler", reason);
}

}  // namespace

void load_cupti() {
  static std::once_flag once;
  std::call_once(once, [] { tracer().library = open_library(); });
}

std::string start_cupti() {
  static const std::string obstacle = open_and_try();
  return obstacle;
}

void begin_cupti_trace(bool is_serial) {
  if (resume(is_serial) != CUPTI_SUCCESS)
    throw DeviceError(Status::error, "CUPTI cannot trace again");
}

std::uint64_t cupti_now() {
  // Looking it up takes a microsecond.
  static const auto read_clock =
      reinterpret_cast<decltype(&cuptiGetTimestamp)>(dlsym(tracer().library, "cuptiGetTimestamp"));
  std::uint64_t now = 0;
  read_clock(&now);
  return now;
}

Trace end_cupti_trace(const std::string& marker, std::uint64_t from_ns, std::uint64_t to_ns) {
  // The GPU is idle, so every record is complete. Forcing would cost the next launch 0.2 ms.
  CUPTI_CALL(cuptiActivityFlushAll, 0);
  if (!has_traced_work()) CUPTI_CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(tracer().mutex);
  std::vector<Traced> work = std::exchange(tracer().work, {});
  std::vector<Traced> calls = std::exchange(tracer().calls, {});
  std::uint32_t marked = 0;
  for (const Traced& one : work) {
    if (std::strstr(one.name, marker.c_str()) != nullptr) marked = std::max(marked, one.call);
  }
  const auto marking = std::ranges::find(calls, marked, &Traced::call);
  const std::uint32_t thread = marking != calls.end() ? marking->queue : 0;
  std::erase_if(work, [&](const Traced& one) { return one.call <= marked; });
  std::erase_if(calls, [&](const Traced& call) {
    return call.queue != thread || call.start_ns < from_ns || call.end_ns > to_ns;
  });
  Trace trace{.is_whole = marked != 0};
  add_work(trace, work);
  add_calls(trace, calls);
  return trace;
}

void pause_cupti() {
  const std::optional<CUpti_ActivityKind> before =
      std::exchange(tracer().kernel_kind, std::nullopt);
  if (!before) return;
  CUPTI_CALL(cuptiActivityDisable, *before);
  for (const CUpti_ActivityKind kind : other_kinds) CUPTI_CALL(cuptiActivityDisable, kind);
}

}  // namespace ksweep
