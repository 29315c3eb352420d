// The points that answer one question on one device, as a search sees them.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "plan/plan.hpp"

namespace ksweep {

class Rivals {
 public:
  // `example` stands for their question, device and ranks. It need not be one of them.
  Rivals(const Plan& plan, Point example, bool has_budget)
      : plan_(&plan), example_(std::move(example)), has_budget_(has_budget) {}
  Rivals(Rivals&&) = default;
  Rivals& operator=(Rivals&&) = default;

  // A point of a listed plan, or all the points of a space that have the question of this one.
  void add_point(const Point& point);
  void add_part(const Point& origin);
  // Finds out what the parts hold, and lists their points if they are few. Call it before the
  // functions below; it does nothing the second time.
  void open(std::size_t most_listed, Effort effort);

  const Plan& plan() const { return *plan_; }
  const Point& example() const { return example_; }
  const std::vector<const SweepSpace*>& spaces() const { return spaces_; }
  // An upper bound, unless they are listed. It may be asked before they are opened.
  double size() const;
  bool is_listed() const { return parts_.empty(); }

  // In the experiment's order; fewer at the end.
  std::vector<Point> slice(std::size_t first, std::size_t count);
  // The rival with the variant, speed parameters and launch of a trial from elsewhere.
  std::optional<Point> like(const Address& other) const;
  // Nothing if the effort finds none.
  std::optional<Point> sample(std::mt19937_64& random, Effort effort) const;
  // With another value along one dimension: all of them, or for a long one the nearest and some
  // others.
  std::vector<Point> neighbours(const Point& point, std::mt19937_64& random) const;
  // With another value along a few dimensions; nothing if that is no rival.
  std::optional<Point> mutate(const Point& point, std::size_t changes,
                              std::mt19937_64& random) const;

 private:
  struct Part {
    Point origin;
    std::optional<Region> region;
  };

  bool has(const Point& point) const;
  static double size_of(const Part& part);

  const Plan* plan_;
  Point example_;
  bool has_budget_;
  std::vector<const SweepSpace*> spaces_;
  std::vector<Part> parts_;
  std::vector<const Point*> listed_;
  std::vector<Point> own_points_;  // those of the parts, once they are listed
};

// All the plan's, in the order of their first points; or a random few if they are more than a
// budget can serve. Throws InputError.
std::vector<Rivals> gather_rivals(const Plan& plan, const Experiment& experiment);

// What Rivals::open should be given for a search with these settings.
std::size_t most_listed_for(const SearchSettings& settings);
constexpr Effort effort_of_opening = 20'000'000;

}  // namespace ksweep
