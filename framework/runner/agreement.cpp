#include "runner/agreement.hpp"

#include <fmt/core.h>

#include <cmath>

#include "plan/identity.hpp"

namespace ksweep {
namespace {

constexpr double relative_tolerance = 1e-5;

bool agree(const Value& one, const Value& other) {
  const std::optional<double> a = as_number(one);
  const std::optional<double> b = as_number(other);
  const bool has_real =
      std::holds_alternative<double>(one) || std::holds_alternative<double>(other);
  if (!has_real || !a || !b) return to_text(one) == to_text(other);
  return std::abs(*a - *b) <= relative_tolerance * std::abs(*b);
}

}  // namespace

void OutputAgreement::settle(TrialResult& result) {
  Findings& findings = result.findings;
  if (result.outcome.status != Status::ok || findings.agreement >= Agreement::other_answer) return;
  const Configuration& configuration = *result.trial->configuration;
  const PluginInfo* plugin = configuration.problem->plugin;
  const bool is_settled = findings.agreement == Agreement::same_answer;
  const First& first =
      first_of_question_
          .try_emplace(question_id(configuration), First{plugin, findings.outputs, is_settled})
          .first->second;
  if (first.plugin == plugin || (first.is_settled && is_settled)) return;
  for (const auto& [name, value] : findings.outputs) {
    const auto other = first.outputs.find(name);
    if (other != first.outputs.end() && !agree(value, other->second)) {
      findings.agreement = Agreement::other_answer;
    }
  }
}

std::string why_ranked_apart(const TrialResult& result) {
  const Agreement agreement = result.findings.agreement;
  if (agreement < Agreement::other_answer) return "";
  return fmt::format(
      "ranked apart: another plugin's kernel '{}' {}; if the jobs differ, rename one",
      result.trial->configuration->kernel_name,
      agreement == Agreement::other_input ? "has other input" : "has another answer");
}

}  // namespace ksweep
