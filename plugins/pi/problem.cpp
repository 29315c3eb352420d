#include "problem.hpp"

#include <cmath>
#include <numbers>

namespace pi {
namespace {

constexpr double tolerance = 1e-12;
constexpr std::size_t most_terms_to_add = 10'000;

// What the sum really is, which for the left rule is about 1/n from pi. For many terms it comes
// from the Euler-Maclaurin formula, whose next correction is below width^6.
long double true_sum(const Terms& terms) {
  const long double width = 1.0L / static_cast<long double>(terms.count);
  if (terms.count > most_terms_to_add) {
    const long double error = terms.shift == 0 ? width - width * width / 6 : width * width / 12;
    return std::numbers::pi_v<long double> + error;
  }
  long double sum = 0;
  for (std::size_t i = 0; i < terms.count; ++i) {
    const long double x = (static_cast<long double>(i) + terms.shift) * width;
    sum += 4 / (1 + x * x);
  }
  return sum * width;
}

}  // namespace

Problem::Problem(ksweep::Setup& setup)
    : terms{setup.size("n"), 1 / static_cast<double>(setup.size("n")),
            setup.text("rule") == "midpoint" ? 0.5 : 0},
      value(setup.expect<double>(1, [this](std::size_t) { return true_sum(terms); },
                                 {.absolute = tolerance})) {
  setup.work(static_cast<double>(terms.count), "terms");
  // The fewest of any variant; see terms.hpp.
  setup.demand({.fp64_instructions = 3 * static_cast<double>(terms.count)});
}

Terms Problem::own_terms(ksweep::Run& run) const {
  const ksweep::WorkShare own = run.share(terms.count);
  return {own.size(), terms.width, terms.shift + static_cast<double>(own.first)};
}

void Problem::check(ksweep::Check& check) const { check.output("value", value.host[0]); }

}  // namespace pi
