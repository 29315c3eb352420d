// The seven measures, and the order of links. Each score is one correctly rounded division of whole
// numbers, so it has the same bits on any device and for any order of the sums.
#pragma once

#include <cstdint>
#include <ksweep/graph/csr.hpp>

namespace ksweep::graph::link_prediction {

enum class Measure {
  jaccard,
  overlap,
  adamic_adar,
  resource_allocation,
  common_neighbors,
  total_neighbors,
  preferential_attachment
};

// Whether a pair with no common neighbour can score above 0.
KSWEEP_HOST_DEVICE inline bool grows_with_degrees(Measure measure) {
  return measure == Measure::total_neighbors || measure == Measure::preferential_attachment;
}

struct Link {
  double score;
  Vertex a, b;  // a < b

  bool operator==(const Link&) const = default;
};

// The higher score, and then the lower a and b.
KSWEEP_HOST_DEVICE inline bool is_better(const Link& x, const Link& y) {
  if (x.score != y.score) return x.score > y.score;
  return x.a != y.a ? x.a < y.a : x.b < y.b;
}

// What a common neighbour adds, by its degree, in whole units. No pair's sum reaches 2^63.
struct WeightTable {
  const std::uint64_t* by_degree = nullptr;  // null if each adds 1
  double units = 1;                          // in a score of 1

  KSWEEP_HOST_DEVICE std::uint64_t operator()(Vertex degree) const {
    return by_degree != nullptr ? by_degree[degree] : 1;
  }
};

struct Scorer {
  Measure measure;
  WeightTable weight;

  // `common` is the weight of the pair's common neighbours.
  KSWEEP_HOST_DEVICE double operator()(std::uint64_t common, Vertex degree_a,
                                       Vertex degree_b) const {
    const auto shared = static_cast<double>(static_cast<std::int64_t>(common));
    const double both = static_cast<double>(degree_a) + degree_b;
    switch (measure) {
      case Measure::jaccard:
        return common == 0 ? 0 : shared / (both - shared);
      case Measure::overlap:
        return common == 0 ? 0 : shared / (degree_a < degree_b ? degree_a : degree_b);
      case Measure::total_neighbors:
        return both - shared;
      case Measure::preferential_attachment:
        return static_cast<double>(degree_a) * degree_b;
      default:
        return shared / weight.units;
    }
  }

  // The highest score with any partner, if the common weight is at most `common`. Only for the
  // measures that do not grow with the degrees.
  KSWEEP_HOST_DEVICE double ceiling(std::uint64_t common, Vertex degree) const {
    return (*this)(common, degree, static_cast<Vertex>(common));
  }
};

}  // namespace ksweep::graph::link_prediction
