#include "plan/trial_maker.hpp"

#include "core/json.hpp"
#include "plan/identity.hpp"

namespace ksweep {
namespace {

// The point's parameters that `wanted` picks, each as `form` gives it.
template <class Wanted, class Form>
Values gather(const Point& point, Wanted wanted, Form form) {
  Values values;
  for (std::size_t i = 0; i < point.space->params().size(); ++i) {
    const ParamAxis& param = point.space->params()[i];
    if (wanted(param))
      values.emplace(param.name, std::invoke(form, point.space->value(i, point.at)));
  }
  return values;
}

auto ranked_as(ParamScope scope) {
  return [scope](const ParamAxis& param) { return param.scope_in_ranking == scope; };
}
bool any(const ParamAxis& /*param*/) { return true; }
bool builds_problem(const ParamAxis& param) { return param.scope == ParamScope::problem; }

// An alias is the user's word that two kernels do one job, so their inputs are not compared.
bool has_own_name(const SweepSpace& space) {
  return space.kernel_name() == space.offer().kernel->name;
}

}  // namespace

bool TrialMaker::add_problem(const Point& point) {
  if (!added_.insert(mixed(build_key(point), problem_key(*point.space, point.at))).second)
    return false;
  const Problem& problem = problem_at(point);
  if (has_own_name(*point.space)) {
    const Problem*& first = first_of_id_[problem_id_at(point)];
    if (first == nullptr || problem.plugin < first->plugin) first = &problem;
  }
  return true;
}

const Trial& TrialMaker::trial(Key key, const std::function<std::vector<Point>()>& twins) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = trials_.find(key); known != trials_.end()) return known->second;
  const std::vector<Point> points = twins();
  const Point& point = points.front();
  const std::vector<Expectation>* expected = &point.space->sweep().expected;
  for (const Point& twin : points) {
    if (expected->empty()) expected = &twin.space->sweep().expected;
  }
  return trials_[key] = {
             &configuration_at(point), point.device,  expected, point.block(), point.grid(),
             point.threads(),          point.ranks(), point};
}

std::string TrialMaker::problem_id_at(const Point& point) const {
  return problem_id(point.space->kernel_name() + point.space->offer().kernel->definition,
                    gather(point, ranked_as(ParamScope::problem), &ParamValue::identity), seed_);
}

const Problem& TrialMaker::problem_at(const Point& point) {
  const Problem*& known = problem_of_build_[build_key(point)];
  if (known != nullptr) return *known;
  const SweepSpace& space = *point.space;
  Problem problem{.number = problems_.size(),
                  .plugin = space.offer().plugin,
                  .kernel = space.offer().kernel,
                  .params = gather(point, builds_problem, &ParamValue::resolved),
                  .line = space.sweep().line};
  for (std::size_t i = 0; i < space.params().size(); ++i) {
    const ParamAxis& param = space.params()[i];
    if (!builds_problem(param)) continue;
    const ParamValue& value = space.value(i, point.at);
    if (problem.line == space.sweep().line) problem.line = value.line;
    if (!value.file.empty()) problem.files[value.file] = value.content;
    if (param.is_unsettled) problem.unsettled.push_back(param.name);
  }
  if (check_) check_(problem);
  known = &problems_.emplace_back(std::move(problem));
  return *known;
}

const Configuration& TrialMaker::configuration_at(const Point& point) {
  const SweepSpace& space = *point.space;
  Key key = reinterpret_cast<std::uintptr_t>(&space);
  for (std::size_t i = 0; i < space.params().size(); ++i)
    key = mixed(key, space.value(i, point.at).hash);
  if (const auto known = configurations_.find(key); known != configurations_.end())
    return known->second;

  const Problem& problem = problem_at(point);
  Configuration configuration{
      .problem = &problem,
      .variant = space.offer().variant,
      .kernel_name = space.kernel_name(),
      .variant_name = space.variant_name(),
      .problem_id = problem_id_at(point),
      .trial_params = gather(point, std::not_fn(builds_problem), &ParamValue::resolved),
      .params_json = point.params_json(),
      .question_json =
          to_json(gather(point, std::not_fn(ranked_as(ParamScope::speed)), &ParamValue::written)),
      .answer_hash =
          params_hash(gather(point, ranked_as(ParamScope::answer), &ParamValue::identity)),
      .inputs_hash = params_hash(gather(point, any, &ParamValue::identity)),
      .tuned = texts_of(space.sweep().tune)};
  if (!problem.unsettled.empty()) {
    configuration.problem_identity =
        gather(point, ranked_as(ParamScope::problem), &ParamValue::identity);
  }
  if (has_own_name(space)) {
    const Problem* first =
        first_of_id_.try_emplace(configuration.problem_id, &problem).first->second;
    if (first->plugin != problem.plugin) configuration.first_problem = first;
  }
  return configurations_[key] = std::move(configuration);
}

}  // namespace ksweep
