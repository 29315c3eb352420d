// Sums of reals depend on their order, and would break ties differently on each device. So the
// weights are whole numbers, in the smallest unit with which no sum can overflow.
#include <bit>
#include <cmath>
#include <numeric>

#include "link_prediction.hpp"

namespace ksweep::graph::link_prediction {
namespace {

// A pair has at most max_degree common neighbours, and each weighs less than 2.
std::uint64_t most_units(Vertex max_degree) {
  return std::uint64_t{1} << (62 - std::max<int>(std::bit_width(max_degree), 10));
}

template <class OfDegree>
Weights tabulate(Setup& setup, const char* name, Vertex max_degree, std::uint64_t units,
                 OfDegree of_degree) {
  std::vector<std::uint64_t> table(max_degree + size_t{1}, 0);
  for (Vertex degree = 2; degree <= max_degree; ++degree) {
    table[degree] = std::max<std::uint64_t>(of_degree(degree), 1);
  }
  return {setup.structure<std::uint64_t>(name, table), static_cast<double>(units)};
}

}  // namespace

Weights adamic_adar_weights(Setup& setup, Vertex max_degree) {
  const std::uint64_t units = most_units(max_degree);
  // Multiples of 12 keep 1/ln 2 equal to 2/ln 4, 3/ln 8 and 4/ln 16, and so on for other bases.
  return tabulate(setup, "adamic_adar", max_degree, units, [&](Vertex degree) {
    const auto weight = [&](double of) { return static_cast<double>(units) / std::log(of); };
    for (const std::uint64_t power : {4, 3, 2}) {
      const double base = std::round(std::pow(degree, 1.0 / power));
      if (std::llround(std::pow(base, power)) == degree)
        return std::llround(weight(base) / 12) * (12 / power);
    }
    return std::llround(weight(degree) / 12) * 12ULL;
  });
}

// With a unit that many degrees divide, 1/2 + 1/6 ties with 1/3 + 1/3, as it should.
Weights resource_weights(Setup& setup, Vertex max_degree) {
  const std::uint64_t most = most_units(max_degree);
  std::uint64_t units = 1;
  for (std::uint64_t degree = 2; std::lcm(units, degree) <= most; ++degree) {
    units = std::lcm(units, degree);
  }
  units *= most / units;
  return tabulate(setup, "resource", max_degree, units,
                  [&](Vertex degree) { return (units + degree / 2) / degree; });
}

}  // namespace ksweep::graph::link_prediction
