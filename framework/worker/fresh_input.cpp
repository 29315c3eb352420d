#include "worker/fresh_input.hpp"

#include "core/step_failed.hpp"

namespace ksweep {
namespace {

// A candidate for fresh input, with its answers.
struct Candidate {
  std::unique_ptr<OpenProblem> problem;
  bool has_other_input = false;
  bool has_other_answer = false;
  bool is_weak = false;
};

bool has_room(Arrays& arrays, const TrialSite& site) {
  const double bytes = arrays.bytes();
  const auto fits = [bytes](Memory* memory) {
    return bytes < 1 << 24 || 2 * bytes < memory->free_bytes();
  };
  return !site.ranks.any(!fits(&whole_host()) || !std::ranges::all_of(site.memories, fits));
}

Candidate open_candidate(Checker& original, const TrialSite& site, Alteration alteration) {
  OpenProblem& first = original.problem();
  ProblemSpec spec = first.spec();
  spec.seed = scramble(spec.seed, 0) >> 1;
  Candidate made{std::make_unique<OpenProblem>(spec, site, &first, alteration)};
  made.has_other_input = site.ranks.any(!made.problem->arrays().have_inputs_of(first.arrays()));
  if (!made.has_other_input) return made;

  Checker checker(*made.problem, site);
  checker.place_arrays();
  checker.find_answers();
  const Outputs before = original.answered();
  const Outputs after = checker.answered();
  // A small answer, such as one sum, may by chance cancel further than the first did.
  for (std::size_t i = 0; alteration == Alteration::none && i < after.size() && i < before.size();
       ++i) {
    after[i]->bound.scale = std::max(after[i]->bound.scale, before[i]->bound.scale);
  }
  // Only a problem's own check knows its answer, and that may rightly be the same, as a count of 0.
  const bool is_known = !after.empty() && checker.unanswered().empty() && !first.has_own_memory();
  made.has_other_answer = site.ranks.any(!is_known || !have_same_answers(before, after));
  made.is_weak = !site.ranks.any(why_answers_prove_nothing(after).empty());
  return made;
}

FreshInput make_fresh_input(Checker& original, const TrialSite& site, bool is_weak) {
  if (!is_weak) {
    Candidate seeded = open_candidate(original, site, Alteration::none);
    if (seeded.has_other_answer) return {std::move(seeded.problem)};
    seeded.problem.reset();
    if (!seeded.has_other_input) {
      Candidate nudged = open_candidate(original, site, Alteration::nudged);
      return {nudged.has_other_input ? std::move(nudged.problem) : nullptr, true};
    }
  }
  Candidate widened = open_candidate(original, site, Alteration::widened);
  if (widened.has_other_answer && !widened.is_weak) return {std::move(widened.problem), true};
  return {.weakness = "the right answer is the same for any input, so a constant would pass"};
}

}  // namespace

const FreshInput& find_fresh_input(Checker& original, const TrialSite& site, bool is_weak) {
  OpenProblem& problem = original.problem();
  if (!problem.fresh_inputs.contains(is_weak)) {
    site.activity.enter(Stage::making_fresh_input);
    if (!has_room(problem.arrays(), site)) return problem.fresh_inputs[is_weak];
    problem.fresh_inputs[is_weak] = make_fresh_input(original, site, is_weak);
  }
  return problem.fresh_inputs[is_weak];
}

}  // namespace ksweep
