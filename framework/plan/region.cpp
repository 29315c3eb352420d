#include "plan/region.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <span>

namespace ksweep {
namespace {

constexpr Effort cost_of_test = 10;
constexpr Effort cost_of_row = 5;
constexpr double most_remembered = 1 << 23;
constexpr int blind_draws = 100;

}  // namespace

// A depth-first search of one component, which leaves a branch as soon as a constraint fails.
class Region::Descent {
 public:
  Descent(const Region& region, const Component& component, Coordinates& at, Effort& effort)
      : region_(region), levels_(component.levels), at_(at), effort_(effort) {}

  // Worth its memory for a constraint that meets the same values on many branches.
  void remember_verdicts() {
    verdicts_.resize(region_.constraints_.size());
    double room = std::min(most_remembered, static_cast<double>(effort_));
    for (std::size_t bound = 1; const Level& level : levels_) {
      for (const std::size_t constraint : level.constraints) {
        const std::vector<std::size_t>& read = region_.constraints_[constraint].dimensions;
        double cells = 1;
        for (const std::size_t dimension : read)
          cells *= static_cast<double>(region_.lengths_[dimension]);
        if (read.size() == bound || cells > room) continue;
        verdicts_[constraint].resize(static_cast<std::size_t>(cells), Verdict::untested);
        room -= cells;
      }
      ++bound;
    }
  }

  // False if `found` or a lack of effort ended it. With `random`, each level starts anywhere.
  template <class Found>
  bool search(const Found& found, std::mt19937_64* random = nullptr, std::size_t depth = 0) {
    if (depth == levels_.size()) return found();
    const Level& level = levels_[depth];
    const std::size_t length = region_.lengths_[level.dimension];
    const std::size_t start = random != nullptr ? (*random)() % length : 0;
    for (std::size_t i = start; i < start + length; ++i) {
      at_[level.dimension] = i < length ? i : i - length;
      if (--effort_ < 0 || (passes(level) && !search(found, random, depth + 1))) return false;
    }
    return true;
  }

  bool draw(std::mt19937_64& random) {
    return std::ranges::all_of(levels_, [&](const Level& level) {
      at_[level.dimension] = random() % region_.lengths_[level.dimension];
      return passes(level);
    });
  }

 private:
  enum class Verdict : std::uint8_t { untested, allowed, refused };

  bool passes(const Level& level) {
    return std::ranges::all_of(level.constraints, [this](std::size_t i) { return allows(i); });
  }

  bool allows(std::size_t number) {
    const Constraint& constraint = region_.constraints_[number];
    Verdict fresh = Verdict::untested;
    Verdict* verdict = &fresh;
    if (!verdicts_.empty() && !verdicts_[number].empty()) {
      std::size_t cell = 0;
      for (const std::size_t i : constraint.dimensions) cell = cell * region_.lengths_[i] + at_[i];
      verdict = &verdicts_[number][cell];
      --effort_;
    }
    if (*verdict == Verdict::untested) {
      effort_ -= cost_of_test;
      *verdict = constraint.allows(at_) ? Verdict::allowed : Verdict::refused;
    }
    return *verdict == Verdict::allowed;
  }

  const Region& region_;
  const std::vector<Level>& levels_;
  Coordinates& at_;
  Effort& effort_;
  std::vector<std::vector<Verdict>> verdicts_;
};

// The components' dimensions interleave, so each keeps its place among its own sorted rows.
class Region::Walk {
 public:
  Walk(const Region& region, const std::function<bool(const Coordinates&)>& visit, Effort effort)
      : region_(region), visit_(visit), effort_(effort), at_(region.origin_), steps_(at_.size()) {
    for (const Component& component : region.components_) {
      for (const std::size_t dimension : component.dimensions)
        steps_[dimension].component = rows_.size();
      rows_.emplace_back(component.rows);
    }
    for (const Constraint& constraint : region.constraints_) {
      steps_[constraint.dimensions.back()].constraints.push_back(&constraint);
    }
  }

  bool from(std::size_t dimension) {
    if (dimension == at_.size()) return visit_(at_);
    if (region_.lengths_[dimension] == 1) return from(dimension + 1);
    const bool is_listed = region_.components_[steps_[dimension].component].is_listed;
    return is_listed ? by_rows(dimension) : by_testing(dimension);
  }

 private:
  struct Step {
    std::size_t component = 0;
    std::vector<const Constraint*> constraints;
  };

  bool by_rows(std::size_t dimension) {
    std::span<const std::uint64_t>& rows = rows_[steps_[dimension].component];
    const std::span<const std::uint64_t> all = rows;
    const std::uint64_t stride = region_.strides_[dimension];
    for (auto first = all.begin(); first != all.end();) {
      const std::uint64_t prefix = *first / stride;
      const auto end = std::lower_bound(first, all.end(), (prefix + 1) * stride);
      at_[dimension] = prefix % region_.lengths_[dimension];
      rows = {first, end};
      if (!from(dimension + 1)) return false;
      first = end;
    }
    rows = all;
    return true;
  }

  bool by_testing(std::size_t dimension) {
    const auto allows = [this](const Constraint* constraint) {
      effort_ -= cost_of_test;
      return constraint->allows(at_);
    };
    for (at_[dimension] = 0; at_[dimension] < region_.lengths_[dimension]; ++at_[dimension]) {
      if (effort_ < 0) return false;
      if (std::ranges::all_of(steps_[dimension].constraints, allows) && !from(dimension + 1))
        return false;
    }
    return true;
  }

  const Region& region_;
  const std::function<bool(const Coordinates&)>& visit_;
  Effort effort_;
  Coordinates at_;
  std::vector<Step> steps_;
  std::vector<std::span<const std::uint64_t>> rows_;  // of each component, that fit `at_` so far
};

Region::Region(Coordinates origin, const std::vector<std::size_t>& lengths,
               std::vector<Constraint> constraints, std::size_t most_rows, Effort& effort)
    : origin_(std::move(origin)), lengths_(lengths), strides_(lengths.size()) {
  for (Constraint& constraint : constraints) {
    std::vector<std::size_t>& read = constraint.dimensions;
    std::erase_if(read, [&](std::size_t dimension) { return lengths[dimension] == 1; });
    std::ranges::sort(read);
    read.erase(std::ranges::unique(read).begin(), read.end());
    if (!read.empty()) {
      constraints_.push_back(std::move(constraint));
    } else if (!is_empty_) {
      is_empty_ = !constraint.allows(origin_);
    }
  }
  form_components();
  // The small ones first, lest a large one take all the effort.
  std::ranges::stable_sort(components_, {}, &Component::grid_size);
  for (Component& component : components_) {
    if (is_empty_ || component.levels.empty() || component.grid_size > 0x1p62) continue;
    list(component, most_rows, effort);
    is_empty_ = component.is_listed && component.rows.empty();
  }
}

void Region::form_components() {
  std::vector<std::size_t> label(lengths_.size());
  std::iota(label.begin(), label.end(), 0);
  for (const Constraint& constraint : constraints_) {
    const std::size_t kept = label[constraint.dimensions[0]];
    for (const std::size_t dimension : constraint.dimensions) {
      std::ranges::replace(label, std::size_t{label[dimension]}, kept);
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> dimensions;
  std::map<std::size_t, std::vector<std::size_t>> constraints;
  for (std::size_t i = 0; i < label.size(); ++i) {
    if (lengths_[i] > 1) dimensions[label[i]].push_back(i);
  }
  for (std::size_t i = 0; i < constraints_.size(); ++i) {
    constraints[label[constraints_[i].dimensions[0]]].push_back(i);
  }
  for (const auto& [name, members] : dimensions) {
    Component& component = components_.emplace_back(
        Component{members, levels_of(pruning_order(constraints[name]), constraints[name])});
    std::uint64_t stride = 1;
    for (const std::size_t member : std::views::reverse(members)) {
      strides_[member] = stride;
      stride *= lengths_[member];
      component.grid_size *= static_cast<double>(lengths_[member]);
    }
  }
}

// Next come the dimensions of whichever constraint has the fewest combinations left to bind.
std::vector<std::size_t> Region::pruning_order(const std::vector<std::size_t>& constraints) const {
  std::vector<std::size_t> order;
  std::vector<bool> is_bound(lengths_.size());
  for (;;) {
    const Constraint* next = nullptr;
    double fewest = 0;
    for (const std::size_t i : constraints) {
      double left = 1;
      for (const std::size_t dimension : constraints_[i].dimensions) {
        if (!is_bound[dimension]) left *= static_cast<double>(lengths_[dimension]);
      }
      if (left == 1 || (next != nullptr && left >= fewest)) continue;
      next = &constraints_[i];
      fewest = left;
    }
    if (next == nullptr) return order;
    for (const std::size_t dimension : next->dimensions) {
      if (!is_bound[dimension]) order.push_back(dimension);
      is_bound[dimension] = true;
    }
  }
}

std::vector<Region::Level> Region::levels_of(const std::vector<std::size_t>& order,
                                             const std::vector<std::size_t>& constraints) const {
  std::vector<Level> levels;
  std::vector<std::size_t> depth(lengths_.size());
  for (const std::size_t dimension : order) {
    depth[dimension] = levels.size();
    levels.push_back({dimension});
  }
  for (const std::size_t i : constraints) {
    const std::size_t last = std::ranges::max(
        constraints_[i].dimensions, {}, [&](std::size_t dimension) { return depth[dimension]; });
    levels[depth[last]].constraints.push_back(i);
  }
  return levels;
}

void Region::list(Component& component, std::size_t most_rows, Effort& effort) {
  if (effort <= 0) return;
  Coordinates at = origin_;
  Descent descent(*this, component, at, effort);
  descent.remember_verdicts();
  component.is_listed = descent.search([&] {
    std::uint64_t& row = component.rows.emplace_back();
    for (const std::size_t dimension : component.dimensions)
      row += at[dimension] * strides_[dimension];
    effort -= cost_of_row;
    return component.rows.size() <= most_rows;
  });
  if (!component.is_listed) component.rows = std::vector<std::uint64_t>();
}

bool Region::is_counted() const {
  return is_empty_ || std::ranges::all_of(components_, [](const Component& component) {
           return component.is_listed || component.levels.empty();
         });
}

double Region::size() const {
  if (is_empty_) return 0;
  double points = 1;
  for (const Component& component : components_) {
    points *=
        component.is_listed ? static_cast<double>(component.rows.size()) : component.grid_size;
  }
  return points;
}

void Region::walk(const std::function<bool(const Coordinates&)>& visit, Effort effort) {
  if (is_empty_) return;
  for (Component& component : components_) std::ranges::sort(component.rows);
  Walk(*this, visit, effort).from(0);
}

std::optional<Coordinates> Region::sample(std::mt19937_64& random, Effort effort) const {
  Coordinates at = origin_;
  const auto is_sampled = [&](const Component& component) {
    return sample(component, at, random, effort);
  };
  return !is_empty_ && std::ranges::all_of(components_, is_sampled) ? std::optional(at)
                                                                    : std::nullopt;
}

bool Region::sample(const Component& component, Coordinates& at, std::mt19937_64& random,
                    Effort effort) const {
  if (component.levels.empty()) {
    at[component.dimensions[0]] = random() % lengths_[component.dimensions[0]];
    return true;
  }
  if (component.is_listed) {
    const std::uint64_t row = component.rows[random() % component.rows.size()];
    for (const std::size_t i : component.dimensions) at[i] = row / strides_[i] % lengths_[i];
    return true;
  }
  Effort allowed = 0;
  Descent descent(*this, component, at, allowed);
  for (int draw = 0; draw < blind_draws; ++draw) {
    if (descent.draw(random)) return true;
  }
  // A search may begin in a barren branch, so it begins anew with ever more patience.
  for (Effort patience = 1000; effort > 0; effort -= patience, patience += patience / 4) {
    bool is_found = false;
    allowed = patience;
    const auto stop = [&] {
      is_found = true;
      return false;
    };
    if (descent.search(stop, &random) || is_found) return is_found;
  }
  return false;
}

}  // namespace ksweep
