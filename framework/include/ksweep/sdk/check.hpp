// What a problem's optional check() gets. It runs with the outputs on the host, and either calls
// ksweep::wrong() or says how the answer passed; if neither, the trial is unverified.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "arrays.hpp"
#include "context.hpp"
#include "problem_state.hpp"

namespace ksweep {

class Check : public Context {
 public:
  Check(const ksweep_context& raw, detail::ProblemState& state) : Context(raw), state_(state) {}

  // Stores a summary of the answer. The kernel declares its name with .outputs().
  template <class T>
  void output(const char* name, const T& value) const {
    ksweep_value raw_value{.name = name};
    std::string text;
    if constexpr (std::is_integral_v<T>) {
      raw_value.type = std::is_same_v<T, bool> ? KSWEEP_BOOLEAN : KSWEEP_INTEGER;
      raw_value.integer = static_cast<std::int64_t>(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      raw_value.type = KSWEEP_REAL;
      raw_value.real = static_cast<double>(value);
    } else {
      text = value;
      raw_value.type = KSWEEP_TEXT;
      raw_value.text = text.c_str();
    }
    host()->set_output(host(), &raw_value);
  }

  // Whether the experiment's `expect` states this output, which the host then compares.
  bool is_expected(const char* name) const {
    return find({raw().expected, raw().expected_count}, name) != nullptr;
  }

  // The result of `compute()`, which runs once for the problem and its answer-changing parameters,
  // on every core, and outside the trial's time-out. Calls are told apart by their order.
  template <class Compute>
  const std::invoke_result_t<Compute>& reference(Compute compute) {
    const int earlier_calls = calls_by_type_[typeid(Compute).name()]++;
    return named_reference(std::to_string(earlier_calls), compute);
  }

  // Stores an exact count, and compares it with `compute()` unless the experiment states it.
  template <class T, class Compute>
  void count(const char* name, T answer, Compute compute) {
    output(name, answer);
    if (is_expected(name)) return;
    const auto expected = static_cast<T>(named_reference(name, compute));
    if (answer != expected) wrong(name, " is ", answer, " instead of ", expected);
    passed("reference");
  }

  // Records how the answer was found right; it becomes the trial's `verified_by`.
  void passed(const char* method) {
    host()->verified_by(host(), method);
    has_passed_ = true;
  }

  bool has_passed() const { return has_passed_; }

 private:
  template <class Compute>
  const std::invoke_result_t<Compute>& named_reference(const std::string& name, Compute& compute) {
    using Result = std::invoke_result_t<Compute>;
    detail::Cached& cached = state_.references[name + ' ' + typeid(Compute).name() + answer_key()];
    if (!cached.value) {
      const Phase computing = phase("reference");
      cached.value = std::make_shared<Result>(compute());
    }
    return *static_cast<const Result*>(cached.value.get());
  }

  std::string answer_key() const {
    std::string key;
    for (const std::string& name : state_.answer_params) {
      const ksweep_value* value = find(params(), name);
      if (value == nullptr) continue;
      key += detail::concatenate('\0', value->integer, ' ', value->real, ' ',
                                 value->text != nullptr ? value->text : "");
      if (value->type != KSWEEP_TEXT_LIST) continue;
      for (const std::string& item : list(name)) key += '\0' + item;
    }
    return key;
  }

  detail::ProblemState& state_;
  std::map<std::string, int> calls_by_type_;
  bool has_passed_ = false;
};

}  // namespace ksweep
