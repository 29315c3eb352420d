#include "worker/prepared_variant.hpp"

#include <algorithm>
#include <cmath>

#include "core/step_failed.hpp"
#include "worker/abi_reading.hpp"

namespace ksweep {

PreparedVariant::PreparedVariant(OpenProblem& problem, const TrialSite& site)
    : problem_(problem),
      site_(site),
      theirs_(problem.variant(site.spec.variant)),
      variant_(widened(theirs_)),
      host_(site),
      context_(host_, problem.kernel(), problem.spec(), site.spec, site.device.streams()) {
  host_.device = &site.device;
  host_.reference = problem.reference();
  host_.work = problem.findings().work;
  host_.demand = problem.demand();
  if (problem.original() != nullptr) context_.set_original(problem.original()->arrays());
}

PreparedVariant::~PreparedVariant() {
  if (is_prepared_ && variant_.release != nullptr) variant_.release(theirs_, handle_);
}

void PreparedVariant::prepare() {
  problem_.arrays().select(site_.memories);
  host_.begin_phase("prepare");
  const ksweep_status status =
      variant_.prepare != nullptr
          ? variant_.prepare(theirs_, problem_.handle(), context_.for_running(), &handle_)
          : KSWEEP_OK;
  is_prepared_ = status == KSWEEP_OK;
  host_.end_phases();
  site_.device.synchronize();
  host_.require(status, "prepare");
}

Timing PreparedVariant::run(Timer timer, bool may_gate) {
  const bool is_first = !std::exchange(has_run_, true);
  problem_.arrays().select(site_.memories);
  const ksweep_context* context = context_.for_running(is_first);
  if (!site_.ranks.is_alone()) site_.device.synchronize();
  site_.ranks.start_together();

  host_.take_phases();
  host_.reported_ms.reset();
  host_.shares.assign(std::max(context->gpu_count, 1U), 0);
  host_.communication_ms = 0;
  ksweep_status status = KSWEEP_OK;
  Timing timing = site_.device.time(timer, may_gate && !is_first, [&] {
    host_.is_timing = true;
    status = variant_.run(theirs_, problem_.handle(), handle_, context);
  });
  const std::vector<PhaseTime> phases = host_.take_phases();
  host_.is_timing = false;
  host_.require(status, "run");

  if (timer == Timer::reported) {
    timing.ms = host_.reported_ms.value_or(-1);
    if (!std::isfinite(timing.ms) || timing.ms < 0) {
      throw StepFailed(Status::error, "the variant reported no valid time");
    }
  }
  for (std::size_t gpu = 0; Part & part : timing.parts) {
    if (part.kind == Part::Kind::gpu) part.share = host_.shares.at(gpu++);
  }
  site_.ranks.merge(timing, host_.communication_ms, host_.shares.front());
  for (auto phase = phases.rbegin(); phase != phases.rend(); ++phase) {
    timing.parts.insert(timing.parts.begin(), {phase->name, phase->ms});
  }
  return timing;
}

}  // namespace ksweep
