#include "worker/check_test.hpp"

#include <algorithm>

#include "core/step_failed.hpp"
#include "verify/elements.hpp"

namespace ksweep {
namespace {

// A check that loops on a wrong answer must not cost the whole time-out.
constexpr double longest_test_seconds = 20;

class Tester {
 public:
  Tester(Checker& checker, const TrialSite& site, void* trial)
      : checker_(checker),
        site_(site),
        trial_(trial),
        outputs_(checker.problem().arrays().outputs()) {}

  CheckTest test() {
    CheckTest found{.has_run = true};
    // An integer's poison may be its right value, but not both of its poisons.
    if (passes_untouched() && passes_untouched()) {
      // `if (difference > tolerance)` passes NaN, but it can fail once the host watches for that.
      found.passes_nan = !outputs_.empty() && !passes_filled(0x5A);
      if (!found.passes_nan)
        found.weakness =
            "the problem's check passes when nothing has run; keep the answer in an output, or "
            "clear it in reset";
    }
    // If zeros are right, then small numbers that rise from the first element to the last are not.
    if (found.weakness.empty() && !outputs_.empty() && passes_filled(0) && passes_ramp()) {
      found.weakness = "the problem's check passes zeros, and other small numbers too";
    }
    return found;
  }

 private:
  bool passes_untouched() {
    for (GuardedArray* output : outputs_) Arrays::claim_host_pages(*output);
    checker_.problem().arrays().reset({&whole_host()});
    return passes();
  }

  bool passes_filled(unsigned char byte) {
    for (const GuardedArray* output : outputs_)
      whole_host().fill(output->host, byte, output->bytes());
    return passes();
  }

  // The outputs hold zeros.
  bool passes_ramp() {
    for (const GuardedArray* output : outputs_) {
      // As bits these are 1, 2, 3 for an integer, and next to nothing for a real.
      const Element type{output->element, std::min(output->element_bytes, 4U)};
      const Bits top = type.kind == KSWEEP_ELEMENT_BOOL   ? 1
                       : type.is_real() || type.bytes < 4 ? 100
                                                          : INT32_MAX;
      for (std::size_t i = 0; i < output->count; ++i) {
        store_element(type, output->host_block.get() + i * output->element_bytes, 0,
                      std::min<Bits>(i + 1, top));
      }
    }
    return passes();
  }

  bool passes() {
    checker_.reset_own_memory(trial_);
    site_.device.synchronize();
    bool has_passed = false;
    try {
      has_passed = checker_.ask_problem(trial_).is_right();
    } catch (const StepFailed&) {
      has_passed = false;  // to refuse in any way is not to pass
    }
    return !site_.ranks.any(!has_passed);
  }

  Checker& checker_;
  const TrialSite& site_;
  void* trial_;
  Outputs outputs_;
};

}  // namespace

CheckTest test_checks(Checker& checker, const TrialSite& site, void* trial) {
  const Outputs outputs = checker.problem().arrays().outputs();
  const Outputs answered = checker.answered();
  const auto is_filled = [](const GuardedArray* output) { return output->count > 0; };
  // An empty answer cannot be wrong.
  if (!site.ranks.any(outputs.empty() || std::ranges::any_of(outputs, is_filled))) return {};

  const std::string weakness = why_answers_prove_nothing(answered);
  if (site.ranks.any(!answered.empty() && weakness.empty())) return {.has_run = true};
  if (checker.problem().kernel().verify == nullptr) return {!answered.empty(), weakness};
  if (site.spec.leaves_out(Stage::testing_check)) return {false, weakness};

  site.activity.enter(Stage::testing_check, longest_test_seconds);
  CheckTest found = Tester(checker, site, trial).test();
  site.activity.enter(Stage::trial);
  // A check beside answers may only store summaries, so its refusal makes up for nothing.
  if (!weakness.empty() && checker.unanswered().empty()) found.weakness = weakness;
  return found;
}

}  // namespace ksweep
