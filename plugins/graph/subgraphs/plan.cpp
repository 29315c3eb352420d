#include "plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <vector>

namespace ksweep::graph::subgraphs {
namespace {

using SetKey = std::pair<Mask, Mask>;        // wanted and avoided
using CountedKey = std::pair<SetKey, Mask>;  // and the bounds

// The pattern with its vertices in the order of the levels.
struct Layout {
  Pattern pattern;
  Order order;
  std::vector<Order> symmetries;  // of `pattern`
  unsigned repeats = 1;           // the pattern's symmetries, for each of those
};

class Planner {
 public:
  Planner(const Layout& layout, bool is_induced, unsigned listed)
      : pattern_(layout.pattern), is_induced_(is_induced) {
    plan_.size = pattern_.size;
    plan_.listed = listed;
    for (unsigned i = 0; i < plan_.size; ++i) {
      plan_.levels[i].vertex = layout.order[i];
      plan_.levels[i].adjacent = pattern_.neighbours[i] & all_below(i);
      plan_.sets[i] = {.wanted = only(i), .level = i, .is_stored = true};
    }
    plan_.repeats = layout.repeats;
    break_symmetry(layout.symmetries);
    for (unsigned i = 1; i < plan_.size; ++i) {
      need(key_of(i), plan_.levels[i].bounds, i < listed, true);
    }
    if (listed < plan_.size) add_terms();
    number_sets();
    drop_implied_bounds();
  }

  const Plan& plan() const { return plan_; }

 private:
  SetKey key_of(unsigned level) const {
    const Mask adjacent = plan_.levels[level].adjacent;
    return {adjacent, is_induced_ ? all_below(level) & ~adjacent : 0};
  }

  // A listed level's match bounds those of the levels that the remaining symmetries can take it to.
  // Counted levels cannot bound each other, so the symmetries that move only them are divided out.
  void break_symmetry(std::vector<Order> symmetries) {
    for (unsigned i = 0; i < plan_.listed; ++i) {
      for (const Order& image : symmetries) {
        if (image[i] != i) plan_.levels[image[i]].bounds |= only(i);
      }
      std::erase_if(symmetries, [&](const Order& image) { return image[i] != i; });
    }
    plan_.repeats *= symmetries.size();
  }

  static bool is_whole_list(SetKey key) { return size_of(key.first) == 1 && key.second == 0; }
  static unsigned filter_of(SetKey key) {
    return last_of(size_of(key.first) == 1 ? key.second : key.first | key.second);
  }
  static SetKey parent_of(SetKey key) {
    return {key.first & ~only(filter_of(key)), key.second & ~only(filter_of(key))};
  }

  void need(SetKey key, Mask bounds, bool is_stored, bool is_required) {
    if (is_whole_list(key)) return;
    const unsigned level = last_of(key.first | key.second);
    const Plan::Set fresh{.wanted = key.first,
                          .avoided = key.second,
                          .bounds = all_below(level + 1),
                          .level = level,
                          .filter = filter_of(key),
                          .keeps = holds(key.first, filter_of(key))};
    Plan::Set& set = sets_.try_emplace(key, fresh).first->second;
    set.bounds &= bounds;
    set.is_stored |= is_stored;
    set.least_size += is_required ? 1 : 0;
    need(parent_of(key), bounds, true, is_required);
  }

  // The ways to give the counted levels different matches: a signed sum over the ways to group
  // them, in which each group shares one match.
  void add_groupings(unsigned level, std::vector<std::pair<CountedKey, int>> groups,
                     int coefficient) {
    if (level == plan_.size) {
      std::vector<CountedKey> factors(groups.size());
      std::ranges::transform(groups, factors.begin(),
                             [](const auto& group) { return group.first; });
      std::ranges::sort(factors);
      terms_[factors] += coefficient;
      return;
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      auto joined = groups;
      auto& [key, bounds] = joined[i].first;
      key.first |= key_of(level).first;
      bounds |= plan_.levels[level].bounds;
      const int members = joined[i].second++;
      add_groupings(level + 1, joined, -members * coefficient);
    }
    groups.emplace_back(CountedKey{key_of(level), plan_.levels[level].bounds}, 1);
    add_groupings(level + 1, groups, coefficient);
  }

  void add_terms() {
    add_groupings(plan_.listed, {}, 1);
    for (const auto& [factors, coefficient] : terms_) {
      Plan::Term& term = plan_.terms[plan_.term_count++];
      term.coefficient = coefficient;
      for (const CountedKey& key : factors) {
        if (std::ranges::count(counted_, key) == 0) add_counted(key);
        term.factors[term.factor_count++] = std::ranges::find(counted_, key) - counted_.begin();
      }
      if (term.factor_count > plan_.terms[0].factor_count) std::swap(term, plan_.terms[0]);
    }
  }

  // Earlier matches that lie in a counted set are taken off its size.
  void add_counted(const CountedKey& counted) {
    counted_.push_back(counted);
    const auto& [key, bounds] = counted;
    need(key, bounds, false, false);
    for (unsigned a = 0; a < plan_.listed && !is_induced_; ++a) {
      for (unsigned b = 0; b < a; ++b) {
        if (!pattern_.has_edge(a, b) && holds(key.first, a) != holds(key.first, b)) {
          plan_.levels[a].probed |= only(b);
        }
      }
    }
  }

  // By level. The map's order already has each parent before its children.
  void number_sets() {
    // Only a stored set can be cut at further bounds.
    for (const auto& [key, bounds] : counted_) {
      if (!is_whole_list(key)) sets_.at(key).is_stored |= sets_.at(key).bounds != bounds;
    }
    std::map<SetKey, unsigned> numbers;
    const auto number = [&](SetKey key) {
      return is_whole_list(key) ? first_of(key.first) : numbers.at(key);
    };
    for (unsigned level = 0; level < plan_.listed; ++level) {
      plan_.levels[level].first_set = plan_.set_count;
      for (auto [key, set] : sets_) {
        if (set.level != level) continue;
        set.parent = number(parent_of(key));
        const unsigned stable =
            last_of(only(plan_.sets[set.parent].level) | (set.bounds & ~only(level)));
        if (!set.is_stored && stable + 1 < level) set.stable_level = static_cast<int>(stable);
        numbers[key] = plan_.set_count;
        plan_.sets[plan_.set_count++] = set;
      }
      plan_.levels[level].end_set = plan_.set_count;
      if (level > 0) plan_.levels[level].candidates = number(key_of(level));
    }
    for (const auto& [key, bounds] : counted_)
      plan_.counted[plan_.counted_count++] = {number(key), bounds};
  }

  // A match that keeps to a level's bound also keeps to those on that level.
  void drop_implied_bounds() {
    const auto shorten = [&](Mask& bounds) {
      for (unsigned level = plan_.listed; level-- > 0;) {
        if (holds(bounds, level)) bounds &= ~plan_.levels[level].bounds;
      }
    };
    for (Plan::Set& set : plan_.sets) shorten(set.bounds);
    for (Plan::Counted& counted : plan_.counted) shorten(counted.bounds);
  }

  Pattern pattern_;
  bool is_induced_;
  Plan plan_;
  std::map<SetKey, Plan::Set> sets_;
  std::map<std::vector<CountedKey>, int> terms_;
  std::vector<CountedKey> counted_;
};

// A neighbour has many neighbours; two vertices share a few of them, and three a good part of
// those.
double typical_size(Mask wanted) {
  return size_of(wanted) == 1 ? 200 : 30 * std::pow(0.5, size_of(wanted) - 2);
}

double estimate_cost(const Plan& plan) {
  double matches = 1;
  double cost = 0;
  for (unsigned i = 1; i < plan.listed; ++i) {
    const Plan::Level& level = plan.levels[i];
    matches *= typical_size(level.adjacent);
    double kept = 1;  // by the bounds among the levels so far
    for (unsigned first = 0; first < i; ++first) {
      kept /= 1.0 + std::count_if(plan.levels, plan.levels + i + 1, [&](const Plan::Level& other) {
                return holds(other.bounds, first);
              });
    }
    double work = 20;
    for (unsigned s = level.first_set; s < level.end_set; ++s) {
      const Plan::Set& set = plan.sets[s];
      const double weight = set.is_stored ? 1.5 : set.stable_level >= 0 ? 0.3 : 1;
      work += weight * (10 + typical_size(plan.sets[set.parent].wanted));
    }
    cost += matches * kept * work;
  }
  return cost;
}

// One for each order in which every vertex is next to an earlier one, up to symmetry.
std::vector<Layout> all_layouts(const Pattern& pattern) {
  const std::vector<Order> symmetries = pattern.automorphisms();
  std::map<Pattern, Order> orders;
  for (const Order& order : all_orders(pattern.size)) {
    Mask placed = only(order[0]);
    for (unsigned i = 1; i < pattern.size && (pattern.neighbours[order[i]] & placed) != 0; ++i) {
      placed |= only(order[i]);
    }
    if (placed == pattern.vertices()) orders.try_emplace(pattern.reordered(order), order);
  }
  std::vector<Layout> layouts;
  for (const auto& [ordered, order] : orders) {
    Layout& layout = layouts.emplace_back(Layout{ordered, order, symmetries});
    Order levels{};
    for (unsigned i = 0; i < pattern.size; ++i) levels[order[i]] = i;
    for (size_t s = 0; s < symmetries.size(); ++s) {
      for (unsigned i = 0; i < pattern.size; ++i) {
        layout.symmetries[s][i] = levels[symmetries[s][order[i]]];
      }
    }
  }
  return layouts;
}

// Counted levels have no edges among them. In an induced copy their matches must have none either,
// which no formula ensures for more than one.
unsigned fewest_listed(const Pattern& ordered, bool is_induced) {
  unsigned listed = ordered.size - 1;
  while (!is_induced && listed > 1 && ordered.neighbours[listed - 1] >> listed == 0) --listed;
  return listed;
}

// Without the symmetries that would bound counted levels, if there are any. Such a plan meets each
// copy more often, but can remember its sets' sizes for longer.
std::optional<Layout> with_free_counted_levels(const Layout& layout, unsigned listed) {
  if (listed + 1 >= layout.pattern.size) return std::nullopt;
  Layout fewer = layout;
  const std::size_t dropped = std::erase_if(fewer.symmetries, [&](const Order& image) {
    return *std::max_element(image.begin(), image.begin() + listed) >= listed;
  });
  if (dropped == 0) return std::nullopt;
  fewer.repeats = layout.symmetries.size() / fewer.symmetries.size();
  return fewer;
}

}  // namespace

std::vector<Plan> likely_plans(const Pattern& pattern, bool is_induced, Goal goal) {
  const std::size_t most = goal == Goal::count ? 64 : 1;
  const std::vector<Layout> layouts = all_layouts(pattern);
  unsigned fewest = pattern.size;
  for (const Layout& layout : layouts) {
    if (goal == Goal::count) fewest = std::min(fewest, fewest_listed(layout.pattern, is_induced));
  }
  const unsigned most_listed = fewest == 1 || fewest + 1 >= pattern.size ? fewest : fewest + 1;
  std::multimap<double, Plan> kept;
  const auto offer = [&](const Plan& plan) {
    kept.emplace(estimate_cost(plan), plan);
    if (kept.size() > most) kept.erase(std::prev(kept.end()));
  };
  for (const Layout& layout : layouts) {
    const unsigned least = std::max(fewest, fewest_listed(layout.pattern, is_induced));
    for (unsigned listed = least; listed <= most_listed; ++listed) {
      // The order of the counted levels makes no difference.
      const auto& lists = layout.pattern.neighbours;
      if (!std::is_sorted(lists.begin() + listed, lists.begin() + pattern.size)) continue;
      const Planner planner(layout, is_induced, listed);
      offer(planner.plan());
      if (const auto other = with_free_counted_levels(layout, listed))
        offer(Planner(*other, is_induced, listed).plan());
      if (planner.plan().repeats == 1) break;
    }
  }
  std::vector<Plan> plans;
  plans.reserve(2 * kept.size());
  for (const auto& [cost, plan] : kept) plans.push_back(plan);
  for (const auto& [cost, plan] : kept) {
    const auto is_bounded = [](const Plan::Level& level) { return level.bounds != 0; };
    if (goal == Goal::count && std::ranges::any_of(plan.levels, is_bounded))
      plans.emplace_back(plan).has_upper_bounds = true;
  }
  return plans;
}

}  // namespace ksweep::graph::subgraphs
