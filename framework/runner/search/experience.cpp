#include "runner/search/experience.hpp"

#include <cmath>
#include <ranges>

#include "core/json.hpp"

namespace ksweep {
namespace {

// A campaign may hold thousands, each too small to learn from.
constexpr std::size_t most_offered = 200;

bool has_question_of(const Point& point, const Values& params) {
  for (std::size_t i = 0; i < point.space->params().size(); ++i) {
    const ParamAxis& param = point.space->params()[i];
    if (param.scope_in_ranking == ParamScope::speed) continue;
    const auto theirs = params.find(param.name);
    if (theirs == params.end() || theirs->second != point.space->value(i, point.at).written)
      return false;
  }
  return true;
}

}  // namespace

Address address_of(const StoredPlace& place) {
  return {place.kernel,
          place.variant,
          values_from_json(place.params_json),
          place.device,
          parse_shape(place.block).value_or(Shape{}),
          parse_shape(place.grid).value_or(Shape{}),
          place.threads,
          place.ranks};
}

void Experience::add(const std::vector<EarlierTrial>& trials) {
  for (const EarlierTrial& trial : trials) {
    add(trial.contest, {address_of(trial.place), trial.total_ms > 0 ? trial.total_ms : INFINITY});
  }
}

void Experience::add(const Point& point, double ms) {
  add(std::to_string(rivalry_key(point)), {address_of(point), ms});
}

void Experience::add(const std::string& name, Example example) {
  const std::scoped_lock lock(mutex_);
  Studies& studies = of_kernel_[example.address.kernel];
  const auto [place, is_new] = studies.place_of_name.try_emplace(name, studies.all.size());
  if (is_new) studies.all.emplace_back(name, Study());
  studies.all[place->second].second.push_back(std::move(example));
}

void Experience::offer(const Point& point, const std::function<bool(const Study&)>& take) const {
  const std::scoped_lock lock(mutex_);
  const auto studies = of_kernel_.find(point.space->kernel_name());
  if (studies == of_kernel_.end()) return;
  const std::string own = std::to_string(rivalry_key(point));
  for (const bool wants_same_question : {true, false}) {
    for (const auto& [name, study] :
         studies->second.all | std::views::reverse | std::views::take(most_offered)) {
      if (name == own ||
          has_question_of(point, study.front().address.params) != wants_same_question)
        continue;
      if (!take(study)) return;
    }
  }
}

}  // namespace ksweep
