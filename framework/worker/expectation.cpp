#include "worker/expectation.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/numbers.hpp"
#include "core/step_failed.hpp"

namespace ksweep {
namespace {

constexpr double relative_tolerance = 1e-9;

bool matches(const Value& answer, const Expectation& expected) {
  const std::optional<double> number = as_number(answer);
  const std::optional<double> wanted = to_real(expected.value);
  // A name may be written as a number.
  if (std::holds_alternative<std::string>(answer))
    return to_text(answer) == to_text(expected.value);
  if (!number || !wanted) return answer == expected.value;
  if (expected.within > 0) return std::abs(*number - *wanted) <= expected.within;
  // Counts are compared as integers, since a double loses the last digits of a large one.
  if (const auto* count = std::get_if<std::int64_t>(&answer)) {
    return *count == to_integer(expected.value);
  }
  return std::abs(*number - *wanted) <= relative_tolerance * std::abs(*wanted);
}

}  // namespace

bool meets_expectations(const std::vector<Expectation>& expected, const Values& outputs) {
  bool all_present = !expected.empty();
  for (const Expectation& stated : expected) {
    const auto output = outputs.find(stated.name);
    // Stating a number as "unknown" spares the reference run, and verifies nothing.
    if (output == outputs.end() ||
        (as_number(output->second) && to_text(stated.value) == "unknown")) {
      all_present = false;
    } else if (!matches(output->second, stated)) {
      throw StepFailed(Status::wrong,
                       fmt::format("{} is {}, and the experiment expects {}", stated.name,
                                   to_text(output->second), to_text(stated.value)));
    }
  }
  return all_present;
}

}  // namespace ksweep
