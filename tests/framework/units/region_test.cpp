// Regions against brute force.
#include "plan/region.hpp"

#include <set>

#include "support/catch.hpp"

namespace ksweep {
namespace {

std::vector<Coordinates> by_brute_force(const std::vector<std::size_t>& lengths,
                                        const std::vector<Constraint>& constraints) {
  std::vector<Coordinates> points{{}};
  for (const std::size_t length : lengths) {
    std::vector<Coordinates> longer;
    for (const Coordinates& start : points) {
      for (std::uint32_t i = 0; i < length; ++i) longer.emplace_back(start).push_back(i);
    }
    points = std::move(longer);
  }
  for (const Constraint& constraint : constraints)
    std::erase_if(points, std::not_fn(constraint.allows));
  return points;
}

Constraint random_constraint(std::size_t dimensions, std::mt19937_64& random) {
  std::vector<std::size_t> read(1 + random() % 3);
  for (std::size_t& dimension : read) dimension = random() % dimensions;
  return {read, [read, modulus = 2 + random() % 4](const Coordinates& at) {
            std::size_t sum = 1;
            for (const std::size_t dimension : read) sum = sum * 3 + at[dimension];
            return sum % modulus != 0;
          }};
}

TEST_CASE("a region has the points that brute force finds, with any effort") {
  std::mt19937_64 random(11);
  for (int repeat = 0; repeat < 300; ++repeat) {
    std::vector<std::size_t> lengths(1 + random() % 5);
    for (std::size_t& length : lengths) length = 1 + random() % 5;
    std::vector<Constraint> constraints(random() % 5);
    for (Constraint& constraint : constraints)
      constraint = random_constraint(lengths.size(), random);
    const std::vector<Coordinates> right = by_brute_force(lengths, constraints);

    const bool is_hurried = repeat % 2 == 0;
    Effort effort = is_hurried ? static_cast<Effort>(random() % 200) : 1'000'000;
    Region region(Coordinates(lengths.size()), lengths, constraints, 10'000, effort);
    CHECK((is_hurried || region.is_counted()));
    const auto size = static_cast<std::size_t>(region.size());
    CHECK((region.is_counted() ? size == right.size() : size >= right.size()));
    std::vector<Coordinates> walked;
    region.walk([&](const Coordinates& at) { return !walked.emplace_back(at).empty(); }, 1'000'000);
    CHECK(walked == right);

    if (right.size() > 20) continue;
    std::set<Coordinates> sampled;
    for (std::size_t draw = 0; draw <= 40 * right.size(); ++draw) {
      if (const auto at = region.sample(random, 1'000'000)) sampled.insert(*at);
    }
    CHECK(sampled == std::set(right.begin(), right.end()));
  }
}

TEST_CASE("a region that is too sparse for blind draws, and too large to list, is still sampled") {
  constexpr std::size_t dimensions = 12;
  std::vector<Constraint> constraints;
  for (std::size_t i = 1; i < dimensions; ++i) {
    constraints.push_back(
        {{i - 1, i}, [i](const Coordinates& at) { return at[i] == at[i - 1] + 1; }});
  }
  Effort effort = 1'000'000;
  const Region region(Coordinates(dimensions), std::vector<std::size_t>(dimensions, 100),
                      constraints, 10, effort);
  std::mt19937_64 random(1);
  const Coordinates at = region.sample(random, 1'000'000).value_or(Coordinates(dimensions));
  CHECK(at.back() == at.front() + dimensions - 1);
}

}  // namespace
}  // namespace ksweep
