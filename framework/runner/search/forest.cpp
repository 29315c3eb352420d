#include "runner/search/forest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ksweep {
namespace {

constexpr std::size_t trees = 20;
constexpr std::size_t tried_splits = 10;
constexpr std::size_t percent_paired = 30;

}  // namespace

class Forest::Grower {
 public:
  Grower(const std::vector<Row>& rows, const std::vector<float>& targets, std::mt19937_64& random,
         std::vector<Node>& nodes)
      : rows_(rows), targets_(targets), random_(random), nodes_(nodes) {}

  void grow(std::size_t place, std::span<std::uint32_t> members) {
    float sum = 0;
    bool are_equal = true;
    for (const std::uint32_t member : members) {
      sum += targets_[member];
      are_equal = are_equal && targets_[member] == targets_[members[0]];
    }
    Node best{.value = sum / static_cast<float>(members.size())};
    float best_score = -1;
    for (std::size_t draw = 0, tried = 0;
         !are_equal && !rows_[0].empty() && tried < tried_splits && draw < 4 * tried_splits;
         ++draw) {
      const Node split = random_split(members);
      const float score = split.children != 0 ? score_of(split, members, sum) : -1;
      tried += score >= 0 ? (members.size() > 2 ? 1 : tried_splits) : 0;
      if (score <= best_score) continue;
      best = split;
      best_score = score;
    }
    nodes_[place] = best;
    if (best.children == 0) return;
    const auto above = std::ranges::partition(
        members, [&](std::uint32_t i) { return best.reading(rows_[i]) <= best.value; });
    nodes_.resize(nodes_.size() + 2);
    grow(best.children, members.first(members.size() - above.size()));
    grow(best.children + 1, members.last(above.size()));
  }

 private:
  // Between the readings of two members; a leaf if they are equal.
  Node random_split(std::span<const std::uint32_t> members) {
    std::uint64_t bits = random_();
    const auto below = [&bits](std::size_t limit) {
      const auto drawn = static_cast<std::uint32_t>(bits % limit);
      bits /= limit;
      return drawn;
    };
    Node split{below(rows_[0].size()), below(rows_[0].size())};
    if (below(100) < percent_paired) split.weight = below(3) == 0 ? -1 : 1;
    const std::size_t first = below(members.size());
    const float one = split.reading(rows_[members[first]]);
    const float another =
        split.reading(rows_[members[(first + 1 + below(members.size() - 1)) % members.size()]]);
    if (std::abs(one - another) < 1e-4F) return {};
    split.value = std::lerp(one, another, (static_cast<float>(below(64)) + 0.5F) / 64);
    split.children = nodes_.size();
    return split;
  }

  // It grows with the variance that the split explains; below 0 if a side is empty.
  float score_of(const Node& split, std::span<const std::uint32_t> members, float sum) const {
    float count = 0;
    float part = 0;
    for (const std::uint32_t member : members) {
      const float is_below = split.reading(rows_[member]) <= split.value ? 1 : 0;
      count += is_below;
      part += is_below * targets_[member];
    }
    const float rest = static_cast<float>(members.size()) - count;
    return count > 0 && rest > 0 ? part * part / count + (sum - part) * (sum - part) / rest : -1;
  }

  const std::vector<Row>& rows_;
  const std::vector<float>& targets_;
  std::mt19937_64& random_;
  std::vector<Node>& nodes_;
};

Forest::Forest(const std::vector<Row>& rows, const std::vector<float>& targets,
               std::mt19937_64& random)
    : nodes_(trees) {
  std::vector<std::uint32_t> members(rows.size());
  std::iota(members.begin(), members.end(), 0);
  for (std::size_t tree = 0; tree < trees; ++tree)
    Grower(rows, targets, random, nodes_).grow(tree, members);
}

Forest::Estimate Forest::estimate(const Row& row) const {
  float sum = 0;
  float squares = 0;
  for (std::size_t tree = 0; tree < trees; ++tree) {
    const Node* node = &nodes_[tree];
    while (node->children != 0)
      node = &nodes_[node->children + (node->reading(row) <= node->value ? 0 : 1)];
    sum += node->value;
    squares += node->value * node->value;
  }
  const float mean = sum / trees;
  return {mean, std::sqrt(std::max(squares / trees - mean * mean, 0.0F))};
}

}  // namespace ksweep
