#include "worker/prepared_variant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/step_failed.hpp"
#include "device/pinning.hpp"
#include "worker/abi_reading.hpp"
#include "worker/plugin_file.hpp"

namespace ksweep {

PreparedVariant::PreparedVariant(OpenProblem& problem, const TrialSite& site)
    : problem_(problem),
      site_(site),
      theirs_(problem.variant(site.spec.variant)),
      variant_(widened(theirs_)),
      script_(load_plugin(problem.spec().plugin_path).script),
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

bool PreparedVariant::declares_reading_input() const {
  return (variant_.flags & KSWEEP_VARIANT_READS_INPUT) != 0 ||
         std::ranges::any_of(problem_.arrays().inputs(), [](const GuardedArray* input) {
           return (input->flags & KSWEEP_ARRAY_KEEPS_VALUES) != 0;
         });
}

ksweep_status PreparedVariant::call_prepare() {
  const ksweep_status status =
      variant_.prepare != nullptr
          ? variant_.prepare(theirs_, problem_.handle(), context_.for_running(), &handle_)
          : KSWEEP_OK;
  is_prepared_ = status == KSWEEP_OK;
  return status;
}

void PreparedVariant::prepare() {
  problem_.arrays().select(site_.memories);
  host_.begin_phase("prepare");
  const ksweep_status status = call_prepare();
  host_.end_phases();
  site_.device.synchronize();
  host_.require(status, "prepare");
  require_own_mirrors();
}

// Or the host would do the work of a kernel that copies.
void PreparedVariant::require_own_mirrors() const {
  for (const Mirror& mirror : host_.mirrors) {
    const auto overlaps = [&](const GuardedArray* array) {
      const std::byte* start = array->in(site_.memories);
      return mirror.to < start + array->bytes() && start < mirror.to + mirror.input->bytes();
    };
    if (!mirror.input->is(KSWEEP_ROLE_INPUT) ||
        std::ranges::any_of(problem_.arrays().reachable(), overlaps)) {
      throw StepFailed(Status::error, "only an input can be mirrored, and not into an array");
    }
  }
}

void PreparedVariant::fill_mirrors() {
  for (const auto& [input, to] : host_.mirrors) {
    site_.memories.front()->copy(to, input->in(site_.memories), input->bytes());
  }
  has_filled_mirrors_ = true;
}

double PreparedVariant::prepare_alone() {
  problem_.arrays().select(site_.memories);
  context_.prepare_alone();
  if (!site_.is_on_gpu()) start_threads(context_.for_running()->threads);
  site_.ranks.start_together();
  ksweep_status status = KSWEEP_OK;
  const double idle_ms = std::min(site_.device.time({}, [] {}).ms, site_.device.time({}, [] {}).ms);
  const double ms = site_.device
                        .time({},
                              [&] {
                                host_.is_timing = true;
                                status = call_prepare();
                              })
                        .ms;
  host_.end_phases();
  host_.is_timing = false;
  host_.require(status, "prepare");
  return std::max(ms - idle_ms, 0.0);
}

Timing PreparedVariant::run(const TimerSetup& timer) {
  const bool is_first = !std::exchange(has_run_, true);
  if (!has_filled_mirrors_) fill_mirrors();
  has_filled_mirrors_ = false;
  problem_.arrays().select(site_.memories);
  const ksweep_context* context = context_.for_running(is_first);
  if (script_ != nullptr)
    host_.require(script_->before_run(theirs_, problem_.handle(), context), "run");
  if (!site_.is_on_gpu()) start_threads(context->threads);
  if (!site_.ranks.is_alone()) site_.device.synchronize();
  site_.ranks.start_together();

  host_.take_phases();
  host_.reported_ms.reset();
  host_.shares.assign(std::max(context->gpu_count, 1U), 0);
  host_.communication_ms = 0;
  ksweep_status status = KSWEEP_OK;
  Timing timing = site_.device.time(timer, [&] {
    host_.is_timing = true;
    status = variant_.run(theirs_, problem_.handle(), handle_, context);
  });
  const std::vector<PhaseTime> phases = host_.take_phases();
  host_.is_timing = false;
  host_.require(status, "run");
  if (script_ != nullptr) {
    host_.require(script_->after_run(theirs_, problem_.handle(), context), "run");
    site_.device.synchronize();
  }

  if (timer.timer == Timer::reported) {
    timing.ms = host_.reported_ms.value_or(-1);
    if (!std::isfinite(timing.ms) || timing.ms <= 0) {
      throw StepFailed(
          Status::error,
          host_.reported_ms
              ? fmt::format("the variant reported a time of {} ms; it must be above 0", timing.ms)
              : "the variant reported no time");
    }
  }
  for (std::size_t gpu = 0; Part & part : timing.parts) {
    if (part.kind == Part::Kind::gpu) part.share = host_.shares.at(gpu++);
  }
  site_.ranks.merge(timing, host_.communication_ms, host_.shares.front());
  for (auto place = timing.parts.begin(); const PhaseTime& phase : phases) {
    place = timing.parts.insert(place, {phase.name, phase.ms}) + 1;
  }
  return timing;
}

}  // namespace ksweep
