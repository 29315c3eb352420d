#include "plan/rivals.hpp"

#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

namespace ksweep {
namespace {

using Launch = SweepSpace::Launch;

constexpr std::size_t most_neighbours_along = 32;
constexpr double most_opened_at_once = 1000;
constexpr std::size_t most_sampled_questions = 20'000;

// The dimensions of the question vary, or else the others.
std::vector<std::size_t> lengths_of(const SweepSpace& space, bool of_question) {
  std::vector<std::size_t> lengths;
  for (const SweepSpace::Dimension& dimension : space.dimensions()) {
    lengths.push_back(dimension.is_of_question == of_question ? dimension.length : 1);
  }
  return lengths;
}

std::vector<Constraint> constraints_on(const SweepSpace& space, const DeviceInfo& device) {
  std::vector<Constraint> all =
      space.restriction().constraints([&space, &device](const Coordinates& at) {
        return TrialPlace{device.label, space.threads(at)};
      });
  all.push_back(
      {space.dimensions_of(space.axis_of(Launch::block)),
       [&space](const Coordinates& at) { return launch_limit(space.block(at), {}).empty(); }});
  return all;
}

class Gatherer {
 public:
  Gatherer(const Plan& plan, const Experiment& experiment)
      : plan_(plan), settings_(experiment.search), random_(experiment.measure.seed) {}

  std::vector<Rivals> gather() {
    for (const Point& point : plan_.points) {
      // A budget is not to be spent on shapes that cannot be launched.
      if (!settings_.has_budget() || point.can_launch()) rivals_of(point).add_point(point);
    }
    for (std::size_t i = 0; i < plan_.regions.size(); ++i) {
      if (!add_all_questions(plan_.spaces[i]))
        add_some_questions(plan_.spaces[i], plan_.regions[i]);
    }
    if (!plan_.is_listed) drop_empty();
    return std::move(all_);
  }

 private:
  Rivals& rivals_of(const Point& point) {
    const auto [known, is_new] = place_of_key_.try_emplace(rivalry_key(point), all_.size());
    if (is_new) all_.emplace_back(plan_, point, settings_.has_budget());
    return all_[known->second];
  }

  void add_part(const Point& origin) {
    const auto space = reinterpret_cast<std::uintptr_t>(origin.space);
    Key key = mixed(rivalry_key(origin), space);
    for (std::size_t i = 0; i < origin.at.size(); ++i) {
      if (origin.space->dimensions()[i].is_of_question) key = mixed(key, origin.at[i]);
    }
    if (parts_.insert(key).second) rivals_of(origin).add_part(origin);
  }

  // Each space draws its own questions, and its variant would meet no other.
  void add_other_variants(const Point& point) {
    const Address question = address_of(point);
    for (const auto& [names, finders] : plan_.finders) {
      if (names.first != question.kernel) continue;
      for (const PointFinder& finder : finders) {
        const SweepSpace& space = finder.space();
        if (&space == point.space) continue;
        Address address =
            address_of({space, Coordinates(space.dimensions().size()), *point.device});
        address.ranks = question.ranks;
        for (const ParamAxis& param : space.params()) {
          const auto given = question.params.find(param.name);
          if (param.scope_in_ranking == ParamScope::speed || given == question.params.end())
            continue;
          address.params[param.name] = given->second;
        }
        for (const Point& origin : finder.find(address)) {
          if (rivalry_key(origin) == rivalry_key(point)) add_part(origin);
        }
      }
    }
  }

  // False if they are too many.
  bool add_all_questions(const SweepSpace& space) {
    std::vector<Constraint> constraints = space.restriction().constraints();
    std::erase_if(constraints, [&](const Constraint& constraint) {
      return std::ranges::any_of(constraint.dimensions, [&](std::size_t i) {
        return !space.dimensions()[i].is_of_question;
      });
    });
    Effort effort = effort_of_opening / 10;
    Region questions(Coordinates(space.dimensions().size()), lengths_of(space, true),
                     std::move(constraints), static_cast<std::size_t>(most_opened_at_once), effort);
    if (!questions.is_counted() || questions.size() > most_opened_at_once) return false;
    const auto visit = [&](const Coordinates& at) {
      for (const DeviceInfo* device : space.devices(at)) {
        const Point origin(space, at, *device);
        add_part(origin);
        unproven_.insert(place_of_key_.at(rivalry_key(origin)));
      }
      return true;
    };
    questions.walk(visit, 0);
    return true;
  }

  void add_some_questions(const SweepSpace& space, const Region& region) {
    const std::size_t wanted =
        settings_.trials != 0 ? std::min(settings_.trials, most_trials) : most_sampled_questions;
    const std::size_t patience = 1000 * plan_.shard.count;
    std::unordered_set<Key> found;
    for (std::size_t misses = 0; found.size() < wanted && misses < patience; ++misses) {
      const std::optional<Coordinates> at =
          region.sample(random_, found.empty() ? 25 * effort_of_opening : effort_of_opening);
      if (!at) return;
      for (const DeviceInfo* device : space.devices(*at)) {
        const Point point(space, *at, *device);
        if (!plan_.has(point) || !point.can_launch() || !found.insert(rivalry_key(point)).second)
          continue;
        add_part(point);
        add_other_variants(point);
        misses = 0;
      }
    }
  }

  // Or their share of the budget would be lost.
  void drop_empty() {
    std::vector<Rivals> kept;
    const Effort effort = effort_of_opening / std::max<Effort>(std::ssize(unproven_), 1);
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (unproven_.contains(i)) {
        all_[i].open(most_listed_for(settings_) / std::max<std::size_t>(unproven_.size() / 100, 1),
                     effort);
        if (!all_[i].sample(random_, 25 * effort)) continue;
      }
      kept.push_back(std::move(all_[i]));
    }
    all_ = std::move(kept);
  }

  const Plan& plan_;
  const SearchSettings& settings_;
  std::mt19937_64 random_;
  std::vector<Rivals> all_;
  std::unordered_map<Key, std::size_t> place_of_key_;
  std::unordered_set<Key> parts_;
  std::set<std::size_t> unproven_;  // no point of theirs has been seen
};

}  // namespace

void Rivals::add_point(const Point& point) {
  if (spaces_.empty() || spaces_.back() != point.space) spaces_.push_back(point.space);
  listed_.push_back(&point);
}

void Rivals::add_part(const Point& origin) {
  if (spaces_.empty() || spaces_.back() != origin.space) spaces_.push_back(origin.space);
  parts_.push_back({origin});
}

void Rivals::open(std::size_t most_listed, Effort effort) {
  if (is_listed() || parts_.front().region) return;
  bool is_counted = true;
  for (Part& part : parts_) {
    const SweepSpace& space = *part.origin.space;
    is_counted &= part.region
                      .emplace(part.origin.at, lengths_of(space, false),
                               constraints_on(space, *part.origin.device), most_trials, effort)
                      .is_counted();
  }
  if (!is_counted || size() > static_cast<double>(most_listed)) return;
  std::unordered_set<Key> seen;
  for (Point& point : slice(0, most_listed)) {
    if (seen.insert(point.key).second) own_points_.push_back(std::move(point));
  }
  for (const Point& point : own_points_) listed_.push_back(&point);
  parts_.clear();
}

double Rivals::size_of(const Part& part) {
  if (part.region) return part.region->size();
  double points = 1;
  for (const std::size_t length : lengths_of(*part.origin.space, false))
    points *= static_cast<double>(length);
  return points;
}

double Rivals::size() const {
  auto points = static_cast<double>(listed_.size());
  for (const Part& part : parts_) points += size_of(part);
  return points;
}

bool Rivals::has(const Point& point) const {
  return plan_->has(point) && (!has_budget_ || point.can_launch());
}

std::vector<Point> Rivals::slice(std::size_t first, std::size_t count) {
  std::vector<Point> points;
  for (std::size_t i = first; i < listed_.size() && points.size() < count; ++i)
    points.push_back(*listed_[i]);
  std::size_t met = 0;
  for (Part& part : parts_) {
    const auto visit = [&](const Coordinates& at) {
      Point point(*part.origin.space, at, *part.origin.device);
      if (points.size() < count && has(point) && met++ >= first) points.push_back(std::move(point));
      return points.size() < count;
    };
    if (part.region) part.region->walk(visit, 25 * effort_of_opening);
  }
  return points;
}

std::optional<Point> Rivals::like(const Address& other) const {
  for (const SweepSpace* space : spaces_) {
    if (space->variant_name() != other.variant) continue;
    Address address = address_of(example_);
    address.variant = other.variant;
    address.block = other.block;
    address.grid = other.grid;
    address.threads = other.threads;
    const Values own = std::exchange(address.params, {});
    for (const ParamAxis& param : space->params()) {
      const Values& source = param.scope_in_ranking == ParamScope::speed ? other.params : own;
      const auto given = source.find(param.name);
      const bool varies = param.values->size() > 1 && given != source.end();
      address.params[param.name] = varies ? given->second : param.values->front().written;
    }
    for (Point& point : plan_->find(address)) {
      if (rivalry_key(point) == rivalry_key(example_) && has(point)) return std::move(point);
    }
  }
  return std::nullopt;
}

std::optional<Point> Rivals::sample(std::mt19937_64& random, Effort effort) const {
  if (is_listed())
    return listed_.empty() ? std::nullopt : std::optional(*listed_[random() % listed_.size()]);
  // By the logarithm of their sizes, or a small variant beside a huge one would never be tried.
  std::vector<double> weights;
  weights.reserve(parts_.size());
  for (const Part& part : parts_)
    weights.push_back(size_of(part) > 0 ? 1 + std::log2(size_of(part)) : 0);
  for (std::size_t draw = 0; draw < 100 * plan_->shard.count && std::ranges::max(weights) > 0;
       ++draw) {
    const std::size_t chosen =
        std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random);
    const Part& part = parts_[chosen];
    std::optional<Coordinates> at =
        part.region ? part.region->sample(random, effort) : std::nullopt;
    if (!at) {
      weights[chosen] = 0;
    } else if (Point point(*part.origin.space, std::move(*at), *part.origin.device); has(point)) {
      return point;
    }
  }
  return std::nullopt;
}

std::vector<Point> Rivals::neighbours(const Point& point, std::mt19937_64& random) const {
  std::vector<Point> found;
  const std::vector<std::size_t> lengths = lengths_of(*point.space, false);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t length = lengths[i];
    const bool is_long = length > most_neighbours_along;
    for (std::size_t step = 1; step < std::min(length, most_neighbours_along); ++step) {
      // Along a long dimension, as many go 1 to 2 values away as 100 to 200.
      const auto share = std::generate_canonical<double, 32>(random);
      const std::size_t far = step <= 2 ? 1 : static_cast<std::size_t>(std::pow(length, share));
      Coordinates at = point.at;
      at[i] = (at[i] + (!is_long ? step : step % 2 == 0 ? far : length - far)) % length;
      if (Point other(*point.space, std::move(at), *point.device); has(other))
        found.push_back(std::move(other));
    }
  }
  return found;
}

std::optional<Point> Rivals::mutate(const Point& point, std::size_t changes,
                                    std::mt19937_64& random) const {
  const std::vector<std::size_t> lengths = lengths_of(*point.space, false);
  if (std::ranges::count(lengths, 1) == std::ssize(lengths)) return std::nullopt;
  Coordinates at = point.at;
  while (changes > 0) {
    const std::size_t i = random() % lengths.size();
    if (lengths[i] == 1) continue;
    const std::size_t far = random() % 2 == 0 ? 1 : 1 + random() % (lengths[i] - 1);
    at[i] = (at[i] + (random() % 2 == 0 ? far : lengths[i] - far)) % lengths[i];
    --changes;
  }
  Point other(*point.space, std::move(at), *point.device);
  return has(other) ? std::optional(std::move(other)) : std::nullopt;
}

std::vector<Rivals> gather_rivals(const Plan& plan, const Experiment& experiment) {
  return Gatherer(plan, experiment).gather();
}

// A search that may use up its rivals has to know when it has.
std::size_t most_listed_for(const SearchSettings& settings) {
  return std::max<std::size_t>(4 * std::min(settings.trials, most_trials / 4), 2000);
}

}  // namespace ksweep
