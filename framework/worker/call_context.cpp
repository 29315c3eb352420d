#include "worker/call_context.hpp"

#include "device/host.hpp"
#include "worker/abi_reading.hpp"

namespace ksweep {
namespace {

// 0 if it is not declared.
std::uint32_t declared_type(const ksweep_kernel& kernel, const std::string& name) {
  for (const ksweep_param* param : items_of(kernel.params)) {
    if (name == param->value.name) return param->value.type;
  }
  return 0;
}

unsigned cores_of_rank(unsigned ranks_on_node) {
  return std::max(usable_cores() / ranks_on_node, 1U);
}

}  // namespace

CallContext::CallContext(const HostCalls& host, const ksweep_kernel& kernel, ProblemSpec problem,
                         TrialSpec trial, const std::vector<GpuStream>& gpus)
    : problem_(std::move(problem)),
      trial_(std::move(trial)),
      cores_(cores_of_rank(host.ranks.layout().count_on_node)) {
  for (const GpuStream& gpu : gpus) gpus_.push_back({gpu.ordinal, gpu.stream});
  for (const Values* values : {&problem_.params, &trial_.params}) {
    for (const auto& [name, value] : *values) {
      ksweep_value& raw = params_.emplace_back(to_abi(name, value));
      const std::uint32_t declared = declared_type(kernel, name);
      if (declared == KSWEEP_PATH) raw.type = KSWEEP_PATH;
      if (declared != 0 || raw.type > KSWEEP_BOOLEAN) continue;
      raw.real = as_number(value).value_or(static_cast<double>(raw.integer));
      raw.text = spellings_.emplace_back(to_text(value)).c_str();
    }
  }
  for (const Expectation& stated : trial_.expected) {
    expected_.push_back(to_abi(stated.name, stated.value));
  }
  for (const std::string& name : problem_.unsettled) unsettled_.push_back(name.c_str());
  unsettled_.push_back(nullptr);
  raw_ = {.size = sizeof raw_,
          .host = host.table(),
          .seed = problem_.seed,
          .directory = problem_.directory.c_str(),
          .params = params_.data(),
          .param_count = static_cast<std::uint32_t>(params_.size()),
          .expected = expected_.data(),
          .expected_count = static_cast<std::uint32_t>(expected_.size()),
          .gpus = gpus_.empty() ? nullptr : gpus_.data(),
          .gpu_count = static_cast<std::uint32_t>(gpus_.size()),
          .block = {trial_.block.x, trial_.block.y, trial_.block.z},
          .grid = {trial_.grid.x, trial_.grid.y, trial_.grid.z},
          .rank = host.ranks.layout().rank,
          .rank_count = host.ranks.layout().count,
          .unsettled = unsettled_.data(),
          .reuse = trial_.reuse};
}

const ksweep_context* CallContext::for_running(bool record_launches) {
  raw_.threads = trial_.threads != 0 ? trial_.threads : cores_;
  raw_.record_launches = record_launches ? 1 : 0;
  return &raw_;
}

const ksweep_context* CallContext::for_setting_up() {
  raw_.threads = cores_;
  raw_.record_launches = 0;
  return &raw_;
}

void CallContext::set_original(Arrays& arrays) {
  const std::vector<GuardedArray*> all = arrays.reachable();
  original_arrays_.assign(all.begin(), all.end());
  original_arrays_.push_back(nullptr);
  raw_.original_arrays = original_arrays_.data();
}

ksweep_value CallContext::to_abi(const std::string& name, const Value& value) {
  ksweep_value raw{.name = name.c_str(), .text = ""};
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    raw.type = KSWEEP_INTEGER;
    raw.integer = *integer;
  } else if (const auto* real = std::get_if<double>(&value)) {
    raw.type = KSWEEP_REAL;
    raw.real = *real;
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    raw.type = KSWEEP_BOOLEAN;
    raw.integer = *flag ? 1 : 0;
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    raw.type = KSWEEP_TEXT;
    raw.text = text->c_str();
  } else {
    std::vector<const char*>& list = text_lists_.emplace_back();
    for (const std::string& item : std::get<TextList>(value)) list.push_back(item.c_str());
    list.push_back(nullptr);
    raw.type = KSWEEP_TEXT_LIST;
    raw.list = list.data();
  }
  return raw;
}

}  // namespace ksweep
