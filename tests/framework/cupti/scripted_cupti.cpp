#include "scripted_cupti.hpp"

#include <cupti_activity.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <vector>

namespace {

constexpr std::size_t record_bytes = 512;

std::set<CUpti_ActivityKind> traced_kinds;
std::set<std::string> names;  // CUPTI keeps its names for good
std::vector<std::uint8_t> unreported;
std::uint32_t calls = 0;
CUpti_BuffersCallbackRequestFunc borrow_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc return_buffer = nullptr;

template <class Record>
void report(Record record, CUpti_ActivityKind kind, std::uint64_t start_ns, std::uint64_t end_ns) {
  static_assert(sizeof record <= record_bytes);
  if (!traced_kinds.contains(kind)) return;
  record.correlationId = calls;
  record.kind = kind;
  record.start = start_ns;
  record.end = end_ns;
  unreported.resize(unreported.size() + record_bytes);
  std::memcpy(&unreported[unreported.size() - record_bytes], &record, sizeof record);
}

}  // namespace

namespace ksweep::test::scripted_cupti {

void kernel(const char* name, std::uint64_t start_ns, std::uint64_t end_ns, std::uint32_t stream) {
  CUpti_ActivityKernel9 record{};
  record.name = names.emplace(name).first->c_str();
  record.streamId = stream;
  record.gridX = 10;
  record.gridY = record.gridZ = 2;
  ++calls;
  report(record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start_ns, end_ns);
  report(record, CUPTI_ACTIVITY_KIND_KERNEL, start_ns, end_ns);
}

void fill(std::uint64_t start_ns, std::uint64_t end_ns) {
  ++calls;
  report(CUpti_ActivityMemset4{}, CUPTI_ACTIVITY_KIND_MEMSET, start_ns, end_ns);
}

void copy(std::uint64_t start_ns, std::uint64_t end_ns) {
  ++calls;
  report(CUpti_ActivityMemcpy5{}, CUPTI_ACTIVITY_KIND_MEMCPY, start_ns, end_ns);
}

void call(std::uint64_t start_ns, std::uint64_t end_ns, std::uint32_t thread) {
  CUpti_ActivityAPI record{};
  record.threadId = thread;
  report(record, CUPTI_ACTIVITY_KIND_RUNTIME, start_ns, end_ns);
}

bool is_tracing() { return !traced_kinds.empty(); }

}  // namespace ksweep::test::scripted_cupti

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc borrow,
                                           CUpti_BuffersCallbackCompleteFunc give_back) {
  borrow_buffer = borrow;
  return_buffer = give_back;
  return CUPTI_SUCCESS;
}

// It takes kernels first, so that a refusal leaves something to undo.
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (std::getenv("SCRIPTED_CUPTI_REFUSES") != nullptr && kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  traced_kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  traced_kinds.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flag*/) {
  for (std::size_t done = 0; done < unreported.size();) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most_records = 0;
    borrow_buffer(&buffer, &size, &most_records);
    const std::size_t filled = std::min(size - size % record_bytes, unreported.size() - done);
    std::memcpy(buffer, &unreported[done], filled);
    return_buffer(nullptr, 0, buffer, size, filled);
    done += filled;
  }
  unreported.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t filled,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + record_bytes;
  if (next >= buffer + filled) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
  return CUPTI_SUCCESS;
}
