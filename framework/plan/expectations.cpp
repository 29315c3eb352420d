#include "plan/expectations.hpp"

namespace ksweep {
namespace {

constexpr std::string_view tolerance_suffix = " within";

}  // namespace

Values to_values(const std::vector<Expectation>& expected) {
  Values values;
  for (const Expectation& stated : expected) {
    values[stated.name] = stated.value;
    if (stated.within > 0) values[stated.name + std::string(tolerance_suffix)] = stated.within;
  }
  return values;
}

std::vector<Expectation> to_expectations(const Values& values) {
  std::vector<Expectation> expected;
  for (const auto& [name, value] : values) {
    if (name.ends_with(tolerance_suffix)) continue;
    const auto within = values.find(name + std::string(tolerance_suffix));
    expected.push_back(
        {name, value, within != values.end() ? as_number(within->second).value_or(0) : 0});
  }
  return expected;
}

}  // namespace ksweep
