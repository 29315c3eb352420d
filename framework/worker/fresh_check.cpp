// First the trial runs as it stands, with the fresh values in its own arrays. If that is wrong, it
// is prepared again for them. If it is right then, either its preparation read the old input, which
// is allowed, or its runs kept something of it, which is not. A trial that has never run tells
// which. A trial that is right at once but slow may look its answers up by the input's values.
#include "worker/fresh_check.hpp"

#include <array>
#include <cmath>

#include "core/json.hpp"
#include "core/step_failed.hpp"
#include "worker/fresh_input.hpp"

namespace ksweep {
namespace {

// For a reference that the experiment has spared on the problem's own input.
constexpr double longest_spared_reference_seconds = 10;

// A first run's cold caches can cost this much.
constexpr double least_kept_ms = 0.05;
// A trial whose warm run takes longer has not kept its work.
constexpr double longest_repeated_seconds = 1;

// Caches and branch predictors learn an input too, but spare less than this.
constexpr double least_remembered_ms = 0.2;
constexpr double least_remembered_factor = 5;
constexpr std::size_t unseen_inputs = 3;

// How a trial took values that it was not prepared for.
struct Reaction {
  bool is_right = false;
  bool is_stale = false;  // it gave the answer for the old ones; not always looked at
  double ms = 0;
};

class FreshCheck {
 public:
  FreshCheck(const FreshInput& fresh, const TrialSite& site, const FreshCheckSettings& settings)
      : site_(site),
        settings_(settings),
        is_altered_(fresh.is_altered),
        fresh_(*fresh.problem, site) {
    fresh_.place_arrays();
    fresh_.find_answers();
  }

  FreshFindings check(PreparedVariant& trial, Checker& home) {
    OpenProblem& problem = home.problem();
    const std::string configuration = site_.spec.variant + to_json(site_.spec.params);
    const bool is_tried =
        !trial.declares_reading_input() && !problem.reading_input.contains(configuration) &&
        !site_.spec.leaves_out(Stage::reusing_preparation) && fit(problem, fresh_.problem());
    const Reaction as_prepared = is_tried ? run_with_fresh_values(trial, home) : Reaction{};
    // The altered input has not moved the answer that the problem expects, but it must move a true
    // one.
    if (as_prepared.is_right && as_prepared.is_stale) {
      if (site_.ranks.any(!run_prepared_anew().is_right())) return {.reads_input = true};
      return {.why_unverified =
                  "neither its answer nor the expected one changes with the input arrays, so a "
                  "constant would pass; derive both from those arrays"};
    }
    if (as_prepared.is_right && !problem.has_own_memory())
      return charge_remembered_work(as_prepared.ms, trial, home);

    FreshFindings found{.reads_input = !is_tried, .is_unsettled = is_tried};
    const Judgement anew = run_prepared_anew();
    if (site_.ranks.any(anew.is_wrong())) {
      if (!is_altered_)
        throw StepFailed(Status::wrong, anew.is_wrong() ? anew.fault : "wrong on another rank");
      if (settings_.is_weak) found.why_unverified = "on a wider range of values, " + anew.fault;
      if (as_prepared.is_stale) {
        found.why_unverified = "its answer stays the same when the input changes: " + anew.fault;
      }
      return found;
    }
    found.has_passed = !site_.ranks.any(!anew.is_right());
    if (as_prepared.is_right) return found;
    if (is_tried && found.has_passed && is_right_before_any_run(problem)) {
      enter(Stage::fresh_run);
      throw StepFailed(Status::wrong,
                       "it is wrong after runs on other input, and right without them, so it keeps "
                       "something between runs; do such work in every run, or in a constructor");
    }
    problem.reading_input.insert(configuration);
    found.reads_input = true;
    if (has_slow_first_run_) problem.kept_work_ms[site_.spec.variant] = measure_kept_work(problem);
    return found;
  }

 private:
  void enter(Stage stage, double limit_seconds = 0) const {
    site_.activity.enter(stage, limit_seconds,
                         settings_.spares_reference ? longest_spared_reference_seconds : 0);
  }

  bool fit(OpenProblem& problem, OpenProblem& other) const {
    Arrays& fresh = other.arrays();
    return !site_.ranks.any(!problem.arrays().have_layout_of(fresh, KSWEEP_ROLE_INPUT) ||
                            !problem.arrays().have_layout_of(fresh, KSWEEP_ROLE_OUTPUT));
  }

  // A check that ends in an error, as when a count overflows, says nothing of the trial.
  static Judgement judge(Checker& checker, void* trial) {
    try {
      return checker.judge(trial);
    } catch (const StepFailed&) {
      return {};
    }
  }

  // For where a wrong answer is no fault, and needs no message.
  bool passes(Checker& checker, void* trial) const {
    return !site_.ranks.any(differs_in_place(checker.answered(), site_.memories)) &&
           !site_.ranks.any(!judge(checker, trial).is_right());
  }

  // The trial's arrays keep the outputs of this run, and `other` gets their old ones. Any failure
  // here costs the worker, so the values need not get back to their places.
  double run_with_values_of(Arrays& other, PreparedVariant& trial, Checker& home) const {
    // Half-old data can send a right kernel into a loop.
    enter(Stage::reusing_preparation, 10 + 20 * settings_.run_seconds);
    Arrays& own = home.problem().arrays();
    const Memories& memories = site_.memories;
    other.reset(memories);
    home.reset_own_memory(trial.handle());
    own.exchange(other, memories, true);
    own.exchange(other, memories, false);
    const double ms = trial.run().ms;
    own.exchange(other, memories, false);
    home.require_intact();
    return ms;
  }

  Reaction run_with_fresh_values(PreparedVariant& trial, Checker& home) {
    Arrays& other = fresh_.problem().arrays();
    Reaction reaction{.ms = run_with_values_of(other, trial, home)};

    // Only its own problem can see memory that is no array, so there a change must do.
    const bool is_hidden = home.problem().has_own_memory();
    if (is_hidden || (is_altered_ && !settings_.is_weak)) {
      reaction.is_stale = passes(home, trial.handle());
    }
    home.problem().arrays().exchange(other, site_.memories, true);
    fresh_.require_intact();
    reaction.is_right = is_hidden ? !reaction.is_stale : passes(fresh_, trial.handle());
    return reaction;
  }

  // Rival trials of a variant may share its memory, so the fresh values are new only to the first.
  FreshFindings charge_remembered_work(double fresh_ms, PreparedVariant& trial, Checker& home) {
    OpenProblem& problem = home.problem();
    const bool is_slow = fresh_ms > 2000 * settings_.run_seconds + least_remembered_ms;
    if (!site_.ranks.any(is_slow) && !problem.kept_work_ms.contains(site_.spec.variant))
      return {.has_passed = true};
    double least_ms = INFINITY;
    for (std::size_t i = 0; i < unseen_inputs && least_ms > 0; ++i)
      least_ms = std::min(least_ms, time_spared_by_repeating(trial, home));
    if (least_ms == 0) return {.has_passed = true};
    problem.kept_work_ms[site_.spec.variant] = least_ms;
    return {.has_passed = true, .reads_input = true};
  }

  // Between the first and the second run on values that no trial has seen; 0 if it is little.
  double time_spared_by_repeating(PreparedVariant& trial, Checker& home) const {
    OpenProblem& problem = home.problem();
    enter(Stage::making_fresh_input);
    ProblemSpec spec = problem.spec();
    spec.seed = scramble(spec.seed, ++problem.unseen_inputs) >> 1;
    OpenProblem unseen(spec, site_, &problem, is_altered_ ? Alteration::nudged : Alteration::none);
    Checker(unseen, site_).place_arrays();
    if (!fit(problem, unseen)) return 0;
    std::array<double, 2> ms{};
    for (double& own : ms) {
      own = run_with_values_of(unseen.arrays(), trial, home);
      problem.arrays().exchange(unseen.arrays(), site_.memories, true);
    }
    const bool is_little = ms[0] <= least_remembered_factor * ms[1] + least_remembered_ms;
    return site_.ranks.any(is_little) ? 0 : ms[0] - ms[1];
  }

  Judgement run_prepared_anew() {
    enter(is_altered_ ? Stage::altered_run : Stage::fresh_run);
    PreparedVariant trial(fresh_.problem(), site_);
    trial.prepare();
    fresh_.reset(trial.handle());
    const double first_ms = trial.run().ms;
    fresh_.require_intact(true);
    Judgement judgement = judge(fresh_, trial.handle());
    // A first run that is far slower than the second may have kept its work somewhere.
    if (site_.ranks.any(first_ms > least_kept_ms &&
                        settings_.run_seconds < longest_repeated_seconds)) {
      fresh_.reset(trial.handle());
      has_slow_first_run_ = site_.ranks.any(first_ms > 3 * trial.run().ms + least_kept_ms);
      fresh_.require_intact();
    }
    return judgement;
  }

  // Preparing again cannot show what a variant keeps in its problem; building that again does.
  double measure_kept_work(OpenProblem& problem) {
    enter(Stage::timing_preparation);
    if (site_.spec.leaves_out(Stage::timing_preparation)) return 0;
    OpenProblem unused(problem.spec(), site_);
    Checker checker(unused, site_);
    checker.place_arrays();
    PreparedVariant trial(unused, site_);
    trial.prepare();
    std::array<double, 2> ms{};
    for (double& own : ms) {
      checker.reset(trial.handle());
      own = trial.run().ms;
    }
    return ms[0] > 3 * ms[1] + least_kept_ms ? ms[0] - ms[1] : 0;
  }

  // The problem is built again too, since a variant can keep things in it.
  bool is_right_before_any_run(OpenProblem& problem) {
    enter(Stage::reusing_preparation);
    OpenProblem unused(problem.spec(), site_);
    Checker checker(unused, site_);
    checker.place_arrays();
    PreparedVariant trial(unused, site_);
    trial.prepare();
    return run_with_fresh_values(trial, checker).is_right;
  }

  const TrialSite& site_;
  const FreshCheckSettings& settings_;
  bool is_altered_;
  Checker fresh_;
  bool has_slow_first_run_ = false;
};

FreshFindings check_for(FreshPurpose purpose, PreparedVariant& trial, Checker& checker,
                        const TrialSite& site, const FreshCheckSettings& settings) {
  site.activity.enter(Stage::making_fresh_input, 0,
                      settings.spares_reference ? longest_spared_reference_seconds : 0);
  const auto judge_run = [&] {
    checker.reset(trial.handle());
    trial.run();
    return checker.judge(trial.handle());
  };
  const auto require_right_run = [&] {
    const Judgement first = judge_run();
    if (!site.ranks.any(!first.is_right())) return;
    if (site.ranks.any(!judge_run().is_right()) || !site.ranks.any(first.is_wrong())) {
      throw StepFailed(Status::error, "a second problem has disturbed the first");
    }
    // Damage would have stayed. The trial's own fault must not cost its rivals their fresh input.
    site.activity.enter(Stage::trial);
    throw StepFailed(Status::wrong,
                     "in one run: " + (first.is_wrong() ? first.fault : "wrong on another rank"));
  };
  const bool is_new = !checker.problem().fresh_inputs.contains(purpose);
  if (is_new && purpose == FreshPurpose::every_input) require_right_run();
  const FreshInput& fresh = find_fresh_input(checker, trial.handle(), site, purpose);
  // A problem that sets global state, such as constant memory, cannot be built twice.
  if (is_new) require_right_run();
  if (fresh.problem) return FreshCheck(fresh, site, settings).check(trial, checker);
  return {
      .reads_input = !checker.problem().arrays().inputs().empty() || trial.declares_reading_input(),
      .why_unverified = settings.is_weak ? "" : fresh.weakness};
}

}  // namespace

FreshFindings check_on_fresh_input(PreparedVariant& trial, Checker& checker, const TrialSite& site,
                                   const FreshCheckSettings& settings) {
  const TrialSpec& spec = site.spec;
  OpenProblem& problem = checker.problem();
  const bool has_inputs = site.ranks.any(!problem.arrays().inputs().empty());
  if ((!has_inputs && !site.ranks.any(!checker.answered().empty())) ||
      site.ranks.any(settings.run_seconds >= spec.longest_fresh_run_seconds) ||
      spec.leaves_out(Stage::making_fresh_input) || spec.leaves_out(Stage::altered_run) ||
      spec.leaves_out(Stage::fresh_run)) {
    // With no way to tell, a preparation is taken to read the input.
    return {.reads_input = has_inputs || trial.declares_reading_input()};
  }
  const FreshPurpose purpose =
      settings.is_weak ? FreshPurpose::strong_check : FreshPurpose::other_answer;
  FreshFindings found = check_for(purpose, trial, checker, site, settings);
  if (found.has_passed && !found.reads_input && problem.fresh_inputs[purpose].leaves_reals) {
    const FreshFindings wider =
        check_for(FreshPurpose::every_input, trial, checker, site, settings);
    found.reads_input = wider.has_passed && wider.reads_input;
    found.is_unsettled = found.is_unsettled || wider.is_unsettled;
  }
  site.activity.enter(Stage::trial);
  if (const auto kept = problem.kept_work_ms.find(spec.variant);
      found.reads_input && kept != problem.kept_work_ms.end()) {
    found.kept_work_ms = kept->second;
  }
  return found;
}

}  // namespace ksweep
