#include "runner/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/statistics.hpp"
#include "core/stopwatch.hpp"
#include "plan/axes.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr double progress_of_step = 1.0 / (least_rounds + 2);

// A search against the clock learns as much from two runs of a slow trial as from twenty.
double prune_factor_of(const SearchSettings& search) {
  const bool is_racing = search.seconds > 0 && search.chosen_strategy() == Strategy::adaptive;
  return search.prune_factor == 0 && is_racing ? 1.25 : search.prune_factor;
}

}  // namespace

Group::Group(WorkerClient& client, const Experiment& experiment, const GroupEvents& events)
    : client_(client), experiment_(experiment), events_(events) {}

void Group::admit(Candidate candidate) {
  const Trial& trial = *candidate.trial;
  const MeasureSettings& measure = experiment_.measure;
  const TimerChoice timer(*trial.configuration->variant, measure.timer, trial.is_split(),
                          measure.warmup != 0);
  Member member{candidate.search,
                {&trial, utc_now(), {}, {.timer = timer.timer}},
                {measure.timeout_seconds, measure.setup_limit_seconds(), "timeout"},
                timer};
  if (const std::string limit = launch_limit(trial.block, trial.grid); !limit.empty()) {
    member.result.outcome = {Status::skipped, limit};
    return finish(member);
  }

  events_.working_on(trial);
  client_.avoid_damage(trial);
  const Stopwatch starting;
  reply::Measured measured =
      client_.start(trial, timer, prune_limit_ms(candidate.search, 0), member.allowance);
  // Building the problem must not part the first trial from its rivals; further references count.
  starting_seconds_ += members_.empty() ? member.allowance.charged : starting.seconds();
  if (!absorb(member, measured)) return;
  member.warmup = std::move(measured.samples);
  member.sampling.cost_seconds = measured.sample_cost_seconds;
  advance(member, progress_of_step);
  if (prune(member)) return;
  memory_left_ = measured.memory_left;
  sampling_seconds_ +=
      expected_sampling_seconds(measure, member.warmup.empty() ? 0 : member.sampling.cost_seconds);
  members_.push_back(std::move(member));
}

bool Group::is_full() const {
  return members_.size() >= largest_group || memory_left_ < 0.5 ||
         starting_seconds_ + sampling_seconds_ >= longest_group_seconds ||
         (!members_.empty() && sampling_seconds_ >= events_.seconds_left());
}

std::vector<Candidate> Group::sample(std::mt19937_64& random) {
  while (!members_.empty()) {
    std::vector<Member*> order;
    for (Member& member : members_) order.push_back(&member);
    std::ranges::shuffle(order, random);
    for (Member* member : order) take_round(*member);
    members_.remove_if([](const Member& member) { return member.is_finished; });
  }
  return set_aside_;
}

void Group::take_round(Member& member) {
  SamplingState& sampling = member.sampling;
  if (sampling.rounds == 0) sampling.group_size = members_.size();
  const auto round_size = [&] {
    sampling.seconds_left = member.allowance.limit - member.allowance.charged;
    sampling.is_over_budget = events_.seconds_left() <= 0;
    return next_round_size(experiment_.measure, sampling);
  };
  if (prune(member)) return;
  if (round_size() == 0) return finish(member);
  const Trial& trial = *member.result.trial;
  events_.working_on(trial);
  client_.avoid_damage(trial);
  if (!client_.holds(trial) && !restart(member)) return;

  const std::size_t count = std::max<std::size_t>(round_size(), 1);
  const double charged_before = member.allowance.charged;
  const double extra_seconds =
      sampling.rounds == 0 ? extra_checking_seconds(experiment_.measure, members_.size()) : 0;
  reply::Measured measured = client_.take_samples(trial, count, extra_seconds, member.allowance);
  if (!absorb(member, measured) || measured.samples.empty()) return;
  const double seconds = member.allowance.charged - charged_before;
  sampling.sampling_seconds += seconds;
  // The extra runs of a first round are no measure of the others.
  if (extra_seconds == 0 || sampling.cost_seconds == 0) {
    sampling.cost_seconds = seconds / static_cast<double>(count);
  }
  for (Sample& sample : measured.samples) {
    sample.round = sampling.rounds;
    sampling.times_ms.push_back(sample.ms);
    member.result.samples.push_back(std::move(sample));
  }
  if (++sampling.rounds <= least_rounds) advance(member, progress_of_step);
  if (round_size() == 0) finish(member);
}

// After a neighbour has cost the worker. Its samples begin again too, or a kernel that fails only
// after several runs could pass by being restarted often enough.
bool Group::restart(Member& member) {
  member.allowance.charged = 0;
  member.forget_samples();
  member.timer.timer = member.result.findings.timer;
  reply::Measured measured = client_.start(*member.result.trial, member.timer, 0, member.allowance);
  return absorb(member, measured);
}

// False if the step ended the trial.
bool Group::absorb(Member& member, reply::Measured& measured) {
  TrialResult& result = member.result;
  if (measured.outcome.status == Status::out_of_memory && client_.holds(*result.trial) &&
      client_.has_served_others(*result.trial)) {
    set_aside(member);
    return false;
  }
  const bool worker_is_lost = !client_.holds(*result.trial);
  if (!worker_is_lost) {
    if (measured.findings.timer != result.findings.timer) member.forget_samples();
    if (measured.findings.note.empty() && result.outcome.status == Status::ok) {
      measured.findings.note = result.findings.note;
    }
    result.findings = std::move(measured.findings);
  }
  // The worker remembers all that it has found, so its latest word holds.
  if (!worker_is_lost || !is_sound(measured.outcome.status)) result.outcome = measured.outcome;
  if (!is_sound(result.outcome.status)) finish(member);
  return !member.is_finished;
}

void Group::Member::forget_samples() {
  result.samples.clear();
  sampling = {.cost_seconds = sampling.cost_seconds};
}

double Group::Member::typical_ms() const {
  if (!sampling.times_ms.empty()) return median(sampling.times_ms);
  return warmup.empty() ? INFINITY : warmup.back().ms;
}

// Its preparation's share of the ranked time.
double Group::charged_ms(const Member& member) const {
  return member.result.findings.preparation.ms / static_cast<double>(experiment_.measure.reuse);
}

// For a trial whose answer has this cost; 0 if nothing is to be pruned.
double Group::prune_limit_ms(const Search* search, double cost) const {
  const double factor = prune_factor_of(experiment_.search);
  if (factor == 0) return 0;
  double best_ms = search->best_ms(cost);
  for (const Member& rival : members_) {
    if (rival.search == search && !rival.is_finished && rival.result.outcome.status == Status::ok &&
        rival.competes() && rival.result.findings.cost <= cost) {
      best_ms = std::min(best_ms, rival.typical_ms() + charged_ms(rival));
    }
  }
  return std::isfinite(best_ms) ? factor * best_ms : 0;
}

bool Group::prune(Member& member) {
  const double limit_ms = prune_limit_ms(member.search, member.result.findings.cost);
  std::vector<double> times = member.sampling.times_ms;
  for (const Sample& run : member.warmup) times.push_back(run.ms);
  for (double& ms : times) ms += charged_ms(member);
  if (!member.competes() || !is_pruned(times, limit_ms)) return false;
  const double factor = prune_factor_of(experiment_.search);
  member.result.outcome = {Status::pruned,
                           fmt::format("over {} times as slow as the best so far ({})", factor,
                                       format_time(limit_ms / factor))};
  finish(member);
  return true;
}

void Group::advance(Member& member, double progress) {
  progress = std::min(progress, 1 - member.progress);
  member.progress += progress;
  events_.advanced(progress);
}

void Group::set_aside(Member& member) {
  client_.release(*member.result.trial);
  events_.advanced(-member.progress);
  member.is_finished = true;
  set_aside_.push_back({member.result.trial, member.search});
}

void Group::finish(Member& member) {
  TrialResult& result = member.result;
  const Outcome released = client_.release(*result.trial);
  if (released.status != Status::ok && !is_failure(result.outcome.status)) {
    result.outcome = {released.status, "while releasing the trial: " + released.message};
  }
  conclude(member);
}

void Group::keep_leaders() {
  std::vector<std::tuple<double, double, Member*>> ranking;
  for (Member& member : members_) {
    if (member.is_finished || member.result.outcome.status != Status::ok || !member.competes())
      continue;
    ranking.emplace_back(member.result.findings.cost, member.typical_ms() + charged_ms(member),
                         &member);
  }
  std::ranges::sort(ranking);
  for (const auto& [cost, ms, member] : ranking) {
    if (ms >= member->search->best_ms(cost)) continue;
    member->result.is_cut_short = true;
    conclude(*member);
  }
}

void Group::conclude(Member& member) {
  TrialResult& result = member.result;
  if (result.outcome.status == Status::ok &&
      is_impossible(result.findings.ceiling,
                    result.samples.empty() ? member.warmup : result.samples)) {
    result.outcome.status = Status::unverified;
  }
  const Status status = result.outcome.status;
  if (!is_sound(status) && status != Status::pruned) {
    result.samples.clear();
  } else if (result.samples.empty() && !member.warmup.empty()) {
    // Pruned, or too slow for another run before the time-out.
    result.samples = {member.warmup.back()};
    if (member.warmup.size() == 1) result.findings.timer = member.timer.for_first_run();
  }
  const double total_ms = member.competes() ? member.typical_ms() + charged_ms(member) : INFINITY;
  member.search->tell(result.trial, status, total_ms, result.findings.cost);
  advance(member, 1);
  member.is_finished = true;
  events_.finished(std::move(result));
}

}  // namespace ksweep
