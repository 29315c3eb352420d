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

class Maker {
 public:
  Maker(Checker& original, void* trial, const TrialSite& site)
      : original_(original), first_(original.problem()), trial_(trial), site_(site) {}

  FreshInput make(FreshPurpose purpose) {
    if (purpose == FreshPurpose::every_input) return {open(Alteration::nudged).problem, true};
    bool is_seeded = true;
    if (purpose == FreshPurpose::other_answer) {
      Candidate seeded = open(Alteration::none);
      if (seeded.has_other_answer) {
        const bool leaves_reals = leaves_some_reals(*seeded.problem);
        return {std::move(seeded.problem), false, leaves_reals};
      }
      if (!site_.ranks.any(!first_.arrays().inputs().empty())) return {};
      seeded.problem.reset();
      is_seeded = seeded.has_other_input;
    }
    if (!is_seeded) {
      Candidate nudged = open(Alteration::nudged);
      if (nudged.has_other_answer) return {std::move(nudged.problem), true};
    }
    Candidate widened = open(Alteration::widened);
    if (!widened.has_other_input) return {};
    // An answer that no seed and no values move is a formula's, which a trial's must not be.
    if (!widened.is_weak && (widened.has_other_answer || !is_seeded))
      return {std::move(widened.problem), true};
    // A problem's own check may rightly find the same, as a count of 0.
    if (!original_.unanswered().empty()) return {};
    return {.weakness = "the right answer is the same for any input, so a constant would pass"};
  }

 private:
  Candidate open(Alteration alteration) {
    ProblemSpec spec = first_.spec();
    spec.seed = scramble(spec.seed, 0) >> 1;
    Candidate made{std::make_unique<OpenProblem>(spec, site_, &first_, alteration)};
    made.has_other_input = site_.ranks.any(!made.problem->arrays().have_inputs_of(first_.arrays()));
    // With no input arrays, the input may lie in the problem's members.
    if (!made.has_other_input && site_.ranks.any(!first_.arrays().inputs().empty())) return made;

    Checker checker(*made.problem, site_);
    checker.place_arrays();
    checker.find_answers();
    const Outputs before = original_.answered();
    const Outputs after = checker.answered();
    // A small answer, such as one sum, may by chance cancel further than the first did.
    for (std::size_t i = 0;
         alteration == Alteration::none && i < std::min(after.size(), before.size()); ++i) {
      after[i]->bound.scale = std::max(after[i]->bound.scale, before[i]->bound.scale);
    }
    const bool is_known = !site_.ranks.any(!checker.unanswered().empty() || after.empty());
    made.has_other_answer =
        site_.ranks.any(is_known ? !have_same_answers(before, after)
                                 : made.has_other_input && !passes_old_answer(checker));
    made.is_weak = !site_.ranks.any(why_answers_prove_nothing(after).empty());
    return made;
  }

  bool passes_old_answer(Checker& checker) {
    Arrays& old = first_.arrays();
    Arrays& fresh = checker.problem().arrays();
    if (site_.ranks.any(first_.has_own_memory() || !old.have_layout_of(fresh, KSWEEP_ROLE_INPUT) ||
                        !old.have_layout_of(fresh, KSWEEP_ROLE_OUTPUT))) {
      return false;
    }
    old.exchange(fresh, site_.memories, true);
    const bool is_right = checker.judge(trial_).is_right();
    old.exchange(fresh, site_.memories, true);
    return is_right;
  }

  bool leaves_some_reals(OpenProblem& fresh) const {
    // Fewer are likely to be coefficients.
    constexpr std::size_t fewest = 32;
    const std::vector<GuardedArray*> before = first_.arrays().inputs();
    const std::vector<GuardedArray*> after = fresh.arrays().inputs();
    bool is_any = false;
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      is_any = is_any || (before[i]->type().is_real() && before[i]->count >= fewest &&
                          before[i]->checksum == after[i]->checksum);
    }
    return site_.ranks.any(is_any);
  }

  Checker& original_;
  OpenProblem& first_;
  void* trial_;
  const TrialSite& site_;
};

}  // namespace

const FreshInput& find_fresh_input(Checker& original, void* trial, const TrialSite& site,
                                   FreshPurpose purpose) {
  OpenProblem& problem = original.problem();
  if (!problem.fresh_inputs.contains(purpose) && has_room(problem.arrays(), site)) {
    problem.fresh_inputs[purpose] = Maker(original, trial, site).make(purpose);
  }
  return problem.fresh_inputs[purpose];
}

}  // namespace ksweep
