#include "worker/rank_replies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ksweep {
namespace {

constexpr std::string_view parting =
    "the ranks did not make the same collective calls; each must make them all, in one order and "
    "with equal sizes";

// Ranks get no request with another kind of reply.
Outcome& outcome_of(Reply& reply) {
  auto* done = std::get_if<reply::Done>(&reply);
  return done != nullptr ? done->outcome : std::get<reply::Measured>(reply).outcome;
}

// A crash comes first, since the workers must then be replaced.
int gravity(const Outcome& outcome) {
  if (is_sound(outcome.status)) return outcome.status == Status::ok ? 0 : 1;
  if (outcome.message == parting) return 2;
  return outcome.status == Status::crashed ? 5 : is_failure(outcome.status) ? 4 : 3;
}

Outcome worst_outcome(std::vector<Reply>& replies) {
  const auto worst = std::ranges::max_element(
      replies, {}, [](Reply& reply) { return gravity(outcome_of(reply)); });
  Outcome outcome = outcome_of(*worst);
  const bool is_unanimous = std::ranges::all_of(
      replies, [&](Reply& reply) { return outcome_of(reply).message == outcome.message; });
  if (!is_unanimous && outcome.message != parting) {
    outcome.message = fmt::format("on rank {}: {}", worst - replies.begin(), outcome.message);
  }
  return outcome;
}

void absorb(reply::Measured& all, const reply::Measured& other) {
  all.sample_cost_seconds = std::max(all.sample_cost_seconds, other.sample_cost_seconds);
  all.memory_left = std::min(all.memory_left, other.memory_left);
  all.has_spoilt_problem = all.has_spoilt_problem || other.has_spoilt_problem;
  Findings& findings = all.findings;
  findings.max_error = std::max(findings.max_error, other.findings.max_error);
  findings.transfer_ms = std::max(findings.transfer_ms, other.findings.transfer_ms);
  findings.preparation =
      std::ranges::max(findings.preparation, other.findings.preparation, {}, &Preparation::ms);
  findings.agreement = std::max(findings.agreement, other.findings.agreement);
  findings.places.insert(findings.places.end(), other.findings.places.begin(),
                         other.findings.places.end());
  for (const PhaseTime& phase : other.findings.phases) {
    const auto same = std::ranges::find(findings.phases, phase.name, &PhaseTime::name);
    if (same != findings.phases.end()) same->ms = std::max(same->ms, phase.ms);
  }
}

}  // namespace

void blame_parting(Reply& reply) {
  Outcome& outcome = outcome_of(reply);
  if (outcome.status != Status::crashed) outcome = {Status::error, std::string(parting)};
}

Reply merge_replies(std::vector<Reply> replies) {
  Reply merged = replies.front();
  outcome_of(merged) = worst_outcome(replies);
  auto* measured = std::get_if<reply::Measured>(&merged);
  for (std::size_t rank = 1; measured != nullptr && rank < replies.size(); ++rank) {
    absorb(*measured, std::get<reply::Measured>(replies[rank]));
  }
  return merged;
}

}  // namespace ksweep
