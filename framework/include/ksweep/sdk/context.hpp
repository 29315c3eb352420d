// What every call from the host offers: parameters, the seed and phase marks.
#pragma once

#include <ksweep/abi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "failure.hpp"
#include "ranks.hpp"

namespace ksweep {

// Times its own life as a named phase.
class Phase {
 public:
  Phase(const ksweep_host* host, const char* name) : host_(host) { host->begin_phase(host, name); }
  ~Phase() { end(); }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

  // Ends the phase early, and returns its milliseconds.
  double end() {
    const double ms = host_ != nullptr ? host_->end_phase(host_) : 0;
    host_ = nullptr;
    return ms;
  }

 private:
  const ksweep_host* host_;
};

// The least that one run asks of a device, to be set against the device's ceilings.
struct DeviceDemand {
  double bytes = 0;              // read plus written
  double fp64_instructions = 0;  // a fused multiply-add is one
  bool is_estimate = false;      // a right run may need less, so that no rate is impossible
};

class Context {
 public:
  explicit Context(const ksweep_context& raw, unsigned gpu_index = 0)
      : raw_(raw), gpu_index_(gpu_index) {}

  bool has(std::string_view name) const { return find(params(), name) != nullptr; }
  std::int64_t integer(std::string_view name) const { return param(name, KSWEEP_INTEGER).integer; }
  bool flag(std::string_view name) const { return param(name, KSWEEP_BOOLEAN).integer != 0; }
  std::string text(std::string_view name) const { return param(name, KSWEEP_TEXT).text; }
  double real(std::string_view name) const { return param(name, KSWEEP_REAL).real; }

  std::size_t size(std::string_view name) const {
    const std::int64_t value = integer(name);
    if (value < 0) fail("the parameter '", name, "' is a size and cannot be ", value);
    return static_cast<std::size_t>(value);
  }

  std::vector<std::string> list(std::string_view name) const {
    std::vector<std::string> items;
    for (const char* const* item = param(name, KSWEEP_TEXT_LIST).list; *item != nullptr; ++item) {
      items.emplace_back(*item);
    }
    return items;
  }

  // Whether the experiment left out this parameter, which was declared with `follows_input`.
  bool is_unsettled(std::string_view name) const {
    if (raw_.size < offsetof(ksweep_context, unsettled) + sizeof raw_.unsettled) return false;
    for (const char* const* item = raw_.unsettled; *item != nullptr; ++item) {
      if (name == *item) return true;
    }
    return false;
  }

  std::span<const ksweep_value> params() const { return {raw_.params, raw_.param_count}; }
  std::uint64_t seed() const { return raw_.seed; }
  // Whether this problem is fresh input: a second one, on which trials are only checked.
  bool is_fresh() const { return raw_.original_arrays != nullptr; }
  Ranks ranks() const { return Ranks(raw_); }
  // Which of the trial's GPUs this call is for; 0 unless it has several.
  unsigned gpu_index() const { return gpu_index_; }

  [[nodiscard]] Phase phase(const char* name) const { return {host(), name}; }
  // Sets the throughput's numerator: work(n, "terms") gives terms/s.
  // A problem that never calls it gets the bytes of its inputs and outputs.
  void work(double amount, const char* unit) {
    host()->set_work(host(), amount, unit);
    has_set_work_ = true;
  }
  bool has_set_work() const { return has_set_work_; }

  // A problem that never calls it is taken to move its work in bytes, or else all its arrays once.
  void demand(const DeviceDemand& least) const {
    const ksweep_demand stated{sizeof stated, least.is_estimate, least.bytes,
                               least.fp64_instructions};
    host()->set_demand(host(), &stated);
  }

  // Adds to the stored hash of the input. Inputs made by Setup are in it already. In
  // check_params: names content, such as a header, whose change makes --resume measure again.
  void hash_input(const void* bytes, std::size_t count) const {
    host()->hash_input(host(), bytes, count);
  }

  // In a problem's or a variant's constructor: a fact to store with the trial, in `results.notes`.
  void note(const char* name, const std::string& text) const {
    const ksweep_value value{.name = name, .type = KSWEEP_TEXT, .text = text.c_str()};
    host()->note(host(), &value);
  }

  void note(const char* name, const std::vector<std::string>& texts) const {
    std::vector<const char*> list(texts.size() + 1);
    for (std::size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
    const ksweep_value value{.name = name, .type = KSWEEP_TEXT_LIST, .list = list.data()};
    host()->note(host(), &value);
  }

  const ksweep_context& raw() const { return raw_; }
  const ksweep_host* host() const { return raw_.host; }

 protected:
  static const ksweep_value* find(std::span<const ksweep_value> values, std::string_view name) {
    for (const ksweep_value& value : values) {
      if (name == value.name) return &value;
    }
    return nullptr;
  }

 private:
  const ksweep_value& param(std::string_view name, std::uint32_t type) const {
    const ksweep_value* value = find(params(), name);
    if (value == nullptr) {
      fail("the plugin reads the parameter '", name,
           "', which it has not declared, or which belongs to trials and not to the problem");
    }
    // An undeclared number comes with its text, and may be read as that, or as a real.
    const bool is_open_number = value->type <= KSWEEP_BOOLEAN && *value->text != '\0';
    const bool fits = type == KSWEEP_TEXT ? value->type == KSWEEP_PATH || is_open_number
                                          : type == KSWEEP_REAL && is_open_number;
    if (value->type != type && !fits) {
      fail("the plugin reads the parameter '", name, "' as another type than it declared");
    }
    return *value;
  }

  const ksweep_context& raw_;
  unsigned gpu_index_;
  bool has_set_work_ = false;
};

}  // namespace ksweep
