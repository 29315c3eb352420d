// Extremely randomised regression trees. Their disagreement serves as the uncertainty.
#pragma once

#include <random>
#include <span>
#include <vector>

namespace ksweep {

class Forest {
 public:
  using Row = std::vector<float>;
  struct Estimate {
    float mean;
    float deviation;
  };

  // There must be a row for each target, and at least one.
  Forest(const std::vector<Row>& rows, const std::vector<float>& targets, std::mt19937_64& random);

  Estimate estimate(const Row& row) const;

 private:
  // It tests a column, or the sum or difference of two. A leaf has no children.
  struct Node {
    std::uint32_t column = 0;
    std::uint32_t other = 0;
    float weight = 0;  // of the other
    float value = 0;   // the threshold, or a leaf's estimate
    std::uint32_t children = 0;

    float reading(const Row& row) const { return row[column] + weight * row[other]; }
  };
  class Grower;

  std::vector<Node> nodes_;  // the roots come first
};

}  // namespace ksweep
