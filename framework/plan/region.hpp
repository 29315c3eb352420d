// The points of a grid that satisfy some constraints, without the grid ever being built.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

namespace ksweep {

// An index along each dimension.
using Coordinates = std::vector<std::uint32_t>;

struct Constraint {
  std::vector<std::size_t> dimensions;  // all that it reads
  std::function<bool(const Coordinates&)> allows;
};

// Steps, of which a hundred million take about a second. Unlike a time, they make every machine
// give up at the same place.
using Effort = std::int64_t;

// Dimensions that constraints tie together form a component, and the region is the product of its
// components. So only each component's valid combinations are listed, if effort allows even that.
class Region {
 public:
  // A dimension of length 1 stays as it is in `origin`. No component lists more than `most_rows`.
  Region(Coordinates origin, const std::vector<std::size_t>& lengths,
         std::vector<Constraint> constraints, std::size_t most_rows, Effort& effort);

  // Whether size() is exact, and not just a bound.
  bool is_counted() const;
  double size() const;

  // With the last dimension fastest, until `visit` gives false. Only an uncounted region takes
  // effort.
  void walk(const std::function<bool(const Coordinates&)>& visit, Effort effort);
  // Uniform, unless an uncounted component is very sparse. Nothing if the effort finds no point.
  std::optional<Coordinates> sample(std::mt19937_64& random, Effort effort) const;

 private:
  // Binds a dimension, and tests the constraints that then have all of theirs.
  struct Level {
    std::size_t dimension;
    std::vector<std::size_t> constraints;
  };
  struct Component {
    std::vector<std::size_t> dimensions;  // ascending
    std::vector<Level> levels;            // in an order that prunes early; none if it is free
    double grid_size = 1;
    bool is_listed = false;
    std::vector<std::uint64_t> rows;  // the coordinates as digits of one number
  };
  class Descent;
  class Walk;

  void form_components();
  std::vector<Level> levels_of(const std::vector<std::size_t>& order,
                               const std::vector<std::size_t>& constraints) const;
  std::vector<std::size_t> pruning_order(const std::vector<std::size_t>& constraints) const;
  void list(Component& component, std::size_t most_rows, Effort& effort);
  bool sample(const Component& component, Coordinates& at, std::mt19937_64& random,
              Effort effort) const;

  Coordinates origin_;
  std::vector<std::size_t> lengths_;
  std::vector<Constraint> constraints_;
  std::vector<Component> components_;
  std::vector<std::uint64_t> strides_;  // of each dimension in its component's rows
  bool is_empty_ = false;
};

}  // namespace ksweep
