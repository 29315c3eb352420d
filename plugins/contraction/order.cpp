// A sample starts from a greedy order with noise (Gray and Kourtis, 2021), or from the order as it
// is written. Simulated annealing then rotates its tree (Kalachev, Panteleev and Yung, 2021).
#include "order.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ksweep/sdk/setup.hpp>
#include <queue>
#include <tuple>

namespace contraction {
namespace {

constexpr std::size_t none = Pair::none;

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  // Above 0 and below 1.
  double operator()() {
    return (static_cast<double>(ksweep::random_bits(seed_, drawn_++) >> 12) + 0.5) * 0x1p-52;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

void unite(const Indices& a, const Indices& b, Indices& both) {
  both.clear();
  std::ranges::set_union(a, b, std::back_inserter(both));
}

Indices distinct(Indices indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

struct Node {
  std::size_t children[2] = {none, none};
  Indices legs;  // those that a tensor outside it, or the result, has too; in rising order
};

// The network's tensors come first, and the root is last.
using Tree = std::vector<Node>;

class TreeBuilder {
 public:
  explicit TreeBuilder(const Network& network)
      : network_(network),
        holders_(network.extents.size()),
        is_open_(network.extents.size(), false) {
    for (const Index index : network.output) is_open_[index] = true;
    for (const Indices& tensor : network.tensors) add({.legs = distinct(tensor)});
    for (Node& leaf : tree_) {
      std::erase_if(leaf.legs,
                    [&](Index index) { return !is_open_[index] && holders_[index].size() == 1; });
    }
  }

  Tree as_written() {
    std::size_t so_far = 0;
    for (std::size_t next = 1; next < network_.tensors.size(); ++next) so_far = join(so_far, next);
    return tree_;
  }

  // Takes the pair that shrinks the network most, with `greed` as the weight of what goes.
  Tree greedily(double greed, double noise, Random& random) {
    using Choice = std::tuple<double, std::size_t, std::size_t>;
    std::priority_queue<Choice, std::vector<Choice>, std::greater<>> choices;
    const auto add_choices = [&](std::size_t a) {
      for (const std::size_t b : partners_of(a)) {
        const double growth = network_.size(legs_of(a, b)) - greed * (size(a) + size(b));
        choices.emplace(std::asinh(growth) + noise * std::log(-std::log(random())), a, b);
      }
    };
    for (std::size_t leaf = 0; leaf < network_.tensors.size(); ++leaf) add_choices(leaf);
    while (!choices.empty()) {
      const auto [score, a, b] = choices.top();
      choices.pop();
      if (is_free_[a] && is_free_[b]) add_choices(join(a, b));
    }
    // What remains shares no index. The smallest go first.
    for (std::size_t node = 0; node < tree_.size(); ++node) {
      if (is_free_[node]) choices.emplace(size(node), node, none);
    }
    while (choices.size() > 1) {
      const std::size_t a = std::get<1>(choices.top());
      choices.pop();
      const std::size_t joined = join(a, std::get<1>(choices.top()));
      choices.pop();
      choices.emplace(size(joined), joined, none);
    }
    return tree_;
  }

 private:
  // Of an index that many tensors hold, only so many are tried.
  static constexpr std::size_t most_partners = 16;

  double size(std::size_t node) const { return network_.size(tree_[node].legs); }

  std::vector<std::size_t> partners_of(std::size_t node) const {
    std::vector<std::size_t> partners;
    for (const Index index : tree_[node].legs) {
      const auto& holders = holders_[index];
      const auto end = std::ranges::lower_bound(holders, node);
      partners.insert(partners.end(),
                      end - std::min<std::size_t>(end - holders.begin(), most_partners), end);
    }
    std::ranges::sort(partners);
    partners.erase(std::ranges::unique(partners).begin(), partners.end());
    return partners;
  }

  Indices legs_of(std::size_t a, std::size_t b) const {
    Indices legs;
    unite(tree_[a].legs, tree_[b].legs, legs);
    std::erase_if(legs, [&](Index index) {
      return !is_open_[index] && std::ranges::all_of(holders_[index], [&](std::size_t node) {
        return node == a || node == b;
      });
    });
    return legs;
  }

  std::size_t add(Node node) {
    for (const Index index : node.legs) holders_[index].push_back(tree_.size());
    tree_.push_back(std::move(node));
    is_free_.push_back(true);
    return tree_.size() - 1;
  }

  std::size_t join(std::size_t a, std::size_t b) {
    Node joined{{a, b}, legs_of(a, b)};
    for (const std::size_t child : joined.children) {
      is_free_[child] = false;
      for (const Index index : tree_[child].legs) std::erase(holders_[index], child);
    }
    return add(std::move(joined));
  }

  const Network& network_;
  Tree tree_;
  std::vector<std::vector<std::size_t>> holders_;  // the free nodes that have each index, rising
  std::vector<bool> is_open_, is_free_;
};

class Annealer {
 public:
  Annealer(const Network& network, Tree tree) : network_(network), tree_(std::move(tree)) {}

  // The cheapest tree that it passes.
  Tree improve(Random& random) {
    const std::size_t sweeps = std::min(400'000 / tree_.size(), 8 * tree_.size());
    Tree best = tree_;
    double least = total_cost();
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
      const double coldness =
          2 + 30 * std::pow(static_cast<double>(sweep) / static_cast<double>(sweeps), 2);
      for (std::size_t node = network_.tensors.size(); node < tree_.size(); ++node) {
        try_rotation(tree_[node], coldness, random);
      }
      if (sweep % 8 != 7 && sweep + 1 != sweeps) continue;
      if (const double cost = total_cost(); cost < least) {
        least = cost;
        best = tree_;
      }
    }
    return best;
  }

 private:
  double cost(const Indices& a, const Indices& b, const Indices& kept) {
    unite(a, b, all_);
    return cost_of_pair(network_.size(all_), network_.size(kept));
  }
  double cost(const Node& node) {
    return cost(tree_[node.children[0]].legs, tree_[node.children[1]].legs, node.legs);
  }
  double total_cost() {
    double sum = 0;
    for (std::size_t node = network_.tensors.size(); node < tree_.size(); ++node)
      sum += cost(tree_[node]);
    return sum;
  }

  // From ((stays, rises), sinks) to ((stays, sinks), rises).
  void try_rotation(Node& upper, double coldness, Random& random) {
    int side = random() < 0.5 ? 1 : 0;
    if (upper.children[side] < network_.tensors.size()) side = 1 - side;
    if (upper.children[side] < network_.tensors.size()) return;
    Node& lower = tree_[upper.children[side]];
    const int rising_side = random() < 0.5 ? 1 : 0;
    const Indices& stays = tree_[lower.children[1 - rising_side]].legs;
    const Indices& rises = tree_[lower.children[rising_side]].legs;
    const Indices& sinks = tree_[upper.children[1 - side]].legs;

    unite(rises, upper.legs, outside_);
    unite(stays, sinks, all_);
    legs_.clear();
    std::ranges::set_intersection(all_, outside_, std::back_inserter(legs_));
    const double after = cost(stays, sinks, legs_) + cost(legs_, rises, upper.legs);
    const double before = cost(lower) + cost(upper);
    if (after > before && random() > std::pow(before / after, coldness)) return;
    lower.legs = legs_;
    std::swap(lower.children[rising_side], upper.children[1 - side]);
  }

  const Network& network_;
  Tree tree_;
  Indices all_, outside_, legs_;
};

// Appends the pairs of a subtree, and returns the number of its result.
std::size_t add_pairs(const Network& network, const Tree& tree, std::size_t node, Order& order) {
  Pair pair{.left = node, .kept = tree[node].legs};
  if (node < network.tensors.size()) {
    pair.all = distinct(network.tensors[node]);
    if (pair.all == pair.kept && tree.size() > 1) return node;
  } else {
    const auto [a, b] = tree[node].children;
    pair.left = add_pairs(network, tree, a, order);
    pair.right = add_pairs(network, tree, b, order);
    unite(tree[a].legs, tree[b].legs, pair.all);
  }
  order.push_back(std::move(pair));
  return network.tensors.size() + order.size() - 1;
}

Order sample_order(const Network& network, unsigned sample) {
  Random random(sample);
  TreeBuilder builder(network);
  const double greed = sample == 0 ? 1 : 2 * random();
  const double noise = sample == 0 ? 0 : random();
  Tree tree = sample == 1 ? builder.as_written() : builder.greedily(greed, noise, random);
  if (network.tensors.size() > 2) tree = Annealer(network, std::move(tree)).improve(random);
  Order order;
  add_pairs(network, tree, tree.size() - 1, order);
  return order;
}

}  // namespace

std::vector<Order> sample_orders(const Network& network, unsigned samples) {
  std::vector<Order> orders(samples);
#pragma omp parallel for schedule(dynamic)
  for (unsigned sample = 0; sample < samples; ++sample)
    orders[sample] = sample_order(network, sample);
  return orders;
}

Order cheapest_order(const Network& network, unsigned samples) {
  return std::ranges::min(sample_orders(network, samples), {}, [&](const Order& order) {
    double cost = 0;
    for (const Pair& pair : order)
      cost += cost_of_pair(network.size(pair.all), network.size(pair.kept));
    return cost;
  });
}

}  // namespace contraction
