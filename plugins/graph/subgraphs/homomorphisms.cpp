// Homomorphisms as a sum of products. A leaf of the pattern is summed into a weight on its
// neighbour, and the tip of a triangle into a weight on the opposite edge. Of what remains, a few
// vertices take each image in turn, so that the others form a forest, along which sums are passed.
// The hubs come first in the graph, so threads take its vertices in turn.
#include <algorithm>
#include <iterator>
#include <ksweep/graph/reference.hpp>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "reference.hpp"

namespace ksweep::graph::subgraphs {
namespace {

#pragma omp declare reduction(plus:Residue : omp_out += omp_in) initializer(omp_priv = 0)

constexpr EdgeIndex no_arc = ~EdgeIndex{0};

// Weights by vertex or by arc. With none, all are 1.
using Factors = Array<Residue>;

Residue weight(const Factors& weights, EdgeIndex i) { return weights.empty() ? 1 : weights[i]; }

// The images from `low` up to `high`.
struct Range {
  Vertex low = 0, high = ~Vertex{0};
};

struct Product {
  const Graph& graph;
  Pattern pattern;  // a vertex that has been summed out has no edges
  Mask remaining;
  Factors of_vertex[most_vertices];
  Factors of_arc[most_vertices][most_vertices];  // [a][b]: by the arc from a's image to b's

  EdgeIndex first_arc(Vertex v) const { return graph.offset_array()[v]; }
  Vertex target(EdgeIndex arc) const { return graph.neighbour_array()[arc]; }
  // The arcs from v into a range.
  auto arcs(Vertex v, Range range) const {
    const auto list = graph.neighbours(v);
    const auto place = [&](Vertex border) -> EdgeIndex {
      if (list.empty() || list.front() >= border) return 0;
      if (list.back() < border) return list.size();
      return std::ranges::lower_bound(list, border) - list.begin();
    };
    return std::views::iota(first_arc(v) + place(range.low), first_arc(v) + place(range.high));
  }
  EdgeIndex find_arc(Vertex from, Vertex to) const {
    const auto list = graph.neighbours(from);
    const auto found = std::ranges::lower_bound(list, to);
    return found != list.end() && *found == to ? first_arc(from) + (found - list.begin()) : no_arc;
  }

  void remove(unsigned p) {
    remaining &= ~only(p);
    pattern.isolate(p);
    of_vertex[p] = Factors();
    for (unsigned q = 0; q < pattern.size; ++q) {
      of_arc[p][q] = Factors();
      of_arc[q][p] = Factors();
    }
  }
};

// One thread's images of the vertices that are fixed.
class Images {
 public:
  explicit Images(const Product& product)
      : product_(product), places_(product.graph.vertex_count(), 0) {}

  std::array<Vertex, most_vertices> of{};
  std::array<Range, most_vertices> allowed{};

  // Arcs from the root are found without a search.
  void set_root(Vertex root) {
    for (const Vertex v : product_.graph.neighbours(root_)) places_[v] = 0;
    root_ = root;
    for (Vertex place = 0; const Vertex v : product_.graph.neighbours(root)) places_[v] = ++place;
  }

  // Calls visit(image, weight) for each image of p that is next to those of `anchors`.
  template <class Visit>
  void for_each_choice(unsigned p, Mask anchors, Visit visit) const {
    unsigned guide = first_of(anchors);
    for (Mask rest = anchors; rest != 0; rest &= rest - 1) {
      if (of[first_of(rest)] > of[guide]) guide = first_of(rest);
    }
    for (const EdgeIndex arc : product_.arcs(of[guide], allowed[p])) {
      const Vertex image = product_.target(arc);
      Residue factor = 1;
      Mask rest = anchors & ~only(guide);
      for (; rest != 0; rest &= rest - 1) {
        const EdgeIndex other = find_arc(of[first_of(rest)], image);
        if (other == no_arc) break;
        factor *= weight(product_.of_arc[first_of(rest)][p], other);
      }
      if (rest != 0) continue;
      visit(image,
            factor * weight(product_.of_arc[guide][p], arc) * weight(product_.of_vertex[p], image));
    }
  }

  Residue sum_choices(unsigned p) const {
    Residue sum = 0;
    for_each_choice(p, product_.pattern.neighbours[p], [&](Vertex, Residue term) { sum += term; });
    return sum;
  }

 private:
  EdgeIndex find_arc(Vertex from, Vertex to) const {
    if (from != root_) return product_.find_arc(from, to);
    return places_[to] == 0 ? no_arc : product_.first_arc(from) + places_[to] - 1;
  }

  const Product& product_;
  Vertex root_ = 0;
  std::vector<Vertex> places_;  // 1 + the place in the root's list
};

void sum_out_leaf(Product& product, unsigned leaf) {
  const unsigned stem = first_of(product.pattern.neighbours[leaf]);
  Factors& weights = product.of_vertex[stem];
  weights.resize(product.graph.vertex_count(), 1);
#pragma omp parallel
  {
    Images images(product);
#pragma omp for schedule(dynamic, 256)
    for (Vertex v = 0; v < product.graph.vertex_count(); ++v) {
      images.of[stem] = v;
      weights[v] *= images.sum_choices(leaf);
    }
  }
  product.remove(leaf);
}

void sum_out_tip(Product& product, unsigned tip) {
  const unsigned a = first_of(product.pattern.neighbours[tip]);
  const unsigned b = last_of(product.pattern.neighbours[tip]);
  product.of_arc[a][b].resize(product.graph.neighbour_array().size(), 1);
  product.of_arc[b][a].resize(product.graph.neighbour_array().size(), 1);
#pragma omp parallel
  {
    Images images(product);
#pragma omp for schedule(static, 1)
    for (Vertex v = 0; v < product.graph.vertex_count(); ++v) {
      images.set_root(v);
      for (EdgeIndex arc = product.first_arc(v); arc < product.first_arc(v + 1); ++arc) {
        const Vertex w = product.target(arc);
        if (v > w) continue;
        for (const auto& [at_v, at_w] : {std::pair(a, b), std::pair(b, a)}) {
          images.of[at_v] = v;
          images.of[at_w] = w;
          const Residue sum = images.sum_choices(tip);
          product.of_arc[at_v][at_w][arc] *= sum;
          product.of_arc[at_w][at_v][product.find_arc(w, v)] *= sum;
        }
      }
    }
  }
  product.remove(tip);
}

// A leaf, or else the tip of a triangle.
std::optional<unsigned> next_to_sum_out(const Pattern& pattern, Mask kept) {
  for (const unsigned degree : {1, 2}) {
    for (unsigned p = 0; p < pattern.size; ++p) {
      const Mask around = pattern.neighbours[p];
      if (size_of(around) != degree || holds(kept, p)) continue;
      if (degree == 1 || pattern.has_edge(first_of(around), last_of(around))) return p;
    }
  }
  return std::nullopt;
}

// The vertex that is fixed first, and those whose images must lie to one side of its own.
struct Root {
  unsigned vertex;
  Mask before = 0, after = 0, not_before = 0;
};

// Sums over the images of the vertices in `cut`, which is connected, and of the forest without it.
class CutSum {
 public:
  CutSum(const Product& product, Mask cut, Root root)
      : product_(product), cut_(cut), root_(root), images_(product) {}

  Residue from(Vertex image) {
    images_.set_root(image);
    images_.of[root_.vertex] = image;
    for (unsigned p = 0; p < most_vertices; ++p) {
      if (holds(root_.before, p)) images_.allowed[p].high = image;
      if (holds(root_.not_before, p)) images_.allowed[p].low = image;
      if (holds(root_.after, p)) images_.allowed[p].low = image + 1;
    }
    return weight(product_.of_vertex[root_.vertex], image) * sum_with(only(root_.vertex));
  }

 private:
  // For each image of a vertex, the sum over its subtree.
  struct Sums {
    std::vector<Residue> at;
    std::vector<Vertex> support;  // has every image whose sum is not 0

    void add(Vertex image, Residue term) {
      if (term == 0) return;
      if (at[image] == 0) support.push_back(image);
      at[image] += term;
    }
    template <class Factor>
    void scale(Factor factor) {
      std::erase_if(support, [&](Vertex image) { return (at[image] *= factor(image)) == 0; });
    }
    void clear(const Graph& graph) {
      at.resize(graph.vertex_count());
      for (const Vertex image : support) at[image] = 0;
      support.clear();
    }
  };

  Mask around(unsigned p) const { return product_.pattern.neighbours[p]; }

  Residue sum_with(Mask fixed) {
    if (fixed == cut_) return sum_forest();
    unsigned next = first_of(cut_ & ~fixed);
    for (Mask rest = cut_ & ~fixed; rest != 0; rest &= rest - 1) {
      if (size_of(around(first_of(rest)) & fixed) > size_of(around(next) & fixed)) {
        next = first_of(rest);
      }
    }
    Residue sum = 0;
    images_.for_each_choice(next, around(next) & fixed, [&](Vertex image, Residue factor) {
      images_.of[next] = image;
      if (factor != 0) sum += factor * sum_with(fixed | only(next));
    });
    return sum;
  }

  Residue sum_forest() {
    Residue result = 1;
    Mask left = product_.remaining & ~cut_;
    for (unsigned p = 0; p < most_vertices && result != 0; ++p) {
      if (!holds(left, p) || (around(p) & cut_) == 0) continue;
      fill(p, left);
      left &= ~product_.pattern.component(p, left);
      Residue sum = 0;
      for (const Vertex image : sums_[p].support) sum += sums_[p].at[image];
      result *= sum;
    }
    return result;
  }

  // A vertex that is not next to the cut has a child, since every leaf is next to it.
  void fill(unsigned p, Mask forest) {
    Sums& own = sums_[p];
    own.clear(product_.graph);
    Mask children = around(p) & forest;
    for (Mask rest = children; rest != 0; rest &= rest - 1) {
      fill(first_of(rest), forest & ~only(p));
      if (sums_[first_of(rest)].support.empty()) return;
    }
    if ((around(p) & cut_) != 0) {
      images_.for_each_choice(p, around(p) & cut_,
                              [&](Vertex image, Residue factor) { own.add(image, factor); });
    } else {
      push(first_of(children), p, [&](Vertex image, Residue term) { own.add(image, term); });
      own.scale([&](Vertex image) { return weight(product_.of_vertex[p], image); });
      children &= children - 1;
    }
    for (; children != 0; children &= children - 1) take_in(first_of(children), p);
  }

  // Reads the lists of whichever has the shorter ones.
  void take_in(unsigned child, unsigned p) {
    Sums& own = sums_[p];
    if (arcs_from(own) < 2 * arcs_from(sums_[child]))
      return own.scale([&](Vertex image) { return pull(child, p, image); });
    pushed_.clear(product_.graph);
    push(child, p, [&](Vertex image, Residue term) {
      if (own.at[image] != 0) pushed_.add(image, term);
    });
    own.scale([&](Vertex image) { return pushed_.at[image]; });
  }

  EdgeIndex arcs_from(const Sums& sums) const {
    EdgeIndex count = 0;
    for (const Vertex image : sums.support) count += product_.graph.degree(image);
    return count;
  }

  template <class Add>
  void push(unsigned child, unsigned p, Add add) const {
    for (const Vertex from : sums_[child].support) {
      const Residue sum = sums_[child].at[from];
      for (const EdgeIndex arc : product_.arcs(from, images_.allowed[p]))
        add(product_.target(arc), sum * weight(product_.of_arc[child][p], arc));
    }
  }

  Residue pull(unsigned child, unsigned p, Vertex image) const {
    const Sums& below = sums_[child];
    const Factors& weights = product_.of_arc[p][child];
    Residue sum = 0;
    const auto arcs = product_.arcs(image, images_.allowed[child]);
    if (below.support.size() < arcs.size() / 16) {
      for (const Vertex other : below.support) {
        const EdgeIndex arc = product_.find_arc(image, other);
        if (arc != no_arc) sum += below.at[other] * weight(weights, arc);
      }
      return sum;
    }
    for (const EdgeIndex arc : arcs) sum += below.at[product_.target(arc)] * weight(weights, arc);
    return sum;
  }

  const Product& product_;
  Mask cut_;
  Root root_;
  Images images_;
  Sums sums_[most_vertices];
  Sums pushed_;
};

Residue sum_over_cut(const Product& product, Mask cut, Root root) {
  Residue total = 0;
#pragma omp parallel reduction(plus : total)
  {
    CutSum sum(product, cut, root);
#pragma omp for schedule(static, 1)
    for (Vertex v = 0; v < product.graph.vertex_count(); ++v) total += sum.from(v);
  }
  return total;
}

bool is_forest(const Pattern& pattern, Mask set) {
  unsigned ends = 0;
  unsigned trees = 0;
  for (unsigned p = 0; p < pattern.size; ++p) {
    if (!holds(set, p)) continue;
    ends += size_of(pattern.neighbours[p] & set);
    trees += first_of(pattern.component(p, set)) == p;
  }
  return ends / 2 + trees == size_of(set);
}

// The smallest that holds the root, if one is given, and each other leaf's neighbour. Among those,
// the one with the most edges, and then with the most at the root.
Mask choose_cut(const Pattern& pattern, Mask remaining, std::optional<unsigned> root = {}) {
  const auto cost = [&](Mask cut) {
    unsigned sum = 0;
    for (Mask rest = cut; rest != 0; rest &= rest - 1)
      sum += 64 - size_of(pattern.neighbours[first_of(rest)]);
    return 8 * sum - size_of(root ? cut & pattern.neighbours[*root] : 0);
  };
  Mask needed = root ? only(*root) : 0;
  for (unsigned p = 0; p < pattern.size; ++p) {
    if (p != root && size_of(pattern.neighbours[p]) == 1) needed |= pattern.neighbours[p];
  }
  Mask best = remaining;
  for (Mask cut = remaining; cut != 0; cut = (cut - 1) & remaining) {
    if ((needed & ~cut) == 0 && pattern.component(first_of(cut), cut) == cut &&
        is_forest(pattern, remaining & ~cut) && cost(cut) < cost(best)) {
      best = cut;
    }
  }
  return best;
}

std::uint64_t count_cliques(const Graph& heavier, std::span<const Vertex> among, unsigned size) {
  if (size == 1) return among.size();
  std::uint64_t count = 0;
  std::vector<Vertex> common;
  for (const Vertex v : among) {
    common.clear();
    std::ranges::set_intersection(among, heavier.neighbours(v), std::back_inserter(common));
    count += count_cliques(heavier, common, size - 1);
  }
  return count;
}

// All maps of a clique are one-to-one.
Residue count_maps_of_clique(const Graph& graph, unsigned size) {
  const Graph heavier = heavier_neighbours(graph);
  Residue maps = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(plus : maps)
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    maps += count_cliques(heavier, heavier.neighbours(v), size - 1);
  }
  for (unsigned factor = 2; factor <= size; ++factor) maps *= factor;
  return maps;
}

}  // namespace

RootedPattern with_root(const Pattern& pattern) {
  Pattern core = pattern;
  Mask remaining = pattern.vertices();
  while (const std::optional<unsigned> p = next_to_sum_out(core, 0)) {
    remaining &= ~only(*p);
    core.isolate(*p);
  }
  RootedPattern best{pattern};
  const Mask cut = choose_cut(core, remaining);
  // A root makes the quotients dearer, since fewer of their vertices can be summed out.
  if (size_of(cut) < 3) return best;
  const std::vector<Order> symmetries = pattern.automorphisms();
  for (unsigned root = 0; root < pattern.size; ++root) {
    if (!holds(remaining, root) || size_of(choose_cut(core, remaining, root)) > size_of(cut))
      continue;
    Mask others = 0;
    for (const Order& image : symmetries) others |= only(image[root]) & ~only(root);
    if (size_of(others) > size_of(best.before_root)) best = {pattern, root, others};
  }
  return best;
}

Residue count_homomorphisms(const Graph& graph, const RootedPattern& rooted) {
  const auto& [pattern, root, before_root] = rooted;
  if (pattern.is_clique())
    return count_maps_of_clique(graph, pattern.size) / (1 + size_of(before_root));
  Product product{graph, pattern, pattern.vertices()};
  const Mask kept = before_root == 0 ? 0 : before_root | only(root);
  while (const std::optional<unsigned> p = next_to_sum_out(product.pattern, kept))
    (size_of(product.pattern.neighbours[*p]) == 1 ? sum_out_leaf : sum_out_tip)(product, *p);
  const Mask core = product.remaining;
  if (kept != 0)
    return sum_over_cut(product, choose_cut(product.pattern, core, root), {root, before_root});
  if (product.pattern.edge_count() != size_of(core)) {
    const Mask cut = choose_cut(product.pattern, core);
    return sum_over_cut(product, cut, {first_of(cut)});
  }
  // Any vertex cuts a cycle. Each is in turn the first with the earliest image, which keeps the
  // walks away from the hubs.
  Residue total = 0;
  for (unsigned p = 0; p < pattern.size; ++p) {
    if (holds(core, p))
      total += sum_over_cut(product, only(p), {p, 0, all_below(p), ~all_below(p)});
  }
  return total;
}

}  // namespace ksweep::graph::subgraphs
