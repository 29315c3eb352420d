// Homomorphisms as a sum of products. A leaf of the pattern is summed into a weight on its
// neighbour, and the tip of a triangle into a weight on the opposite edge. Of what remains, a few
// vertices take each image in turn, so that the others form a forest, along which sums are passed.
#include <algorithm>
#include <iterator>
#include <ksweep/graph/reference.hpp>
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

struct Product {
  const Graph& graph;
  Pattern pattern;  // a vertex that has been summed out has no edges
  Mask remaining;
  Factors of_vertex[most_vertices];
  Factors of_arc[most_vertices][most_vertices];  // [a][b]: by the arc from a's image to b's

  bool is_lighter(Vertex a, Vertex b) const {
    return std::pair(graph.degree(a), a) < std::pair(graph.degree(b), b);
  }
  EdgeIndex first_arc(Vertex v) const { return graph.offset_array()[v]; }
  Vertex target(EdgeIndex arc) const { return graph.neighbour_array()[arc]; }
  EdgeIndex find_arc(Vertex from, Vertex to) const {
    const auto list = graph.neighbours(from);
    const auto found = std::ranges::lower_bound(list, to);
    return found != list.end() && *found == to ? first_arc(from) + (found - list.begin()) : no_arc;
  }

  void remove(unsigned p) {
    remaining &= ~only(p);
    pattern.neighbours[p] = 0;
    of_vertex[p] = Factors();
    for (unsigned q = 0; q < pattern.size; ++q) {
      pattern.neighbours[q] &= ~only(p);
      of_arc[p][q] = Factors();
      of_arc[q][p] = Factors();
    }
  }

  bool is_forest(Mask set) const {
    unsigned ends = 0;
    unsigned trees = 0;
    for (unsigned p = 0; p < pattern.size; ++p) {
      if (!holds(set, p)) continue;
      ends += size_of(pattern.neighbours[p] & set);
      trees += first_of(pattern.component(p, set)) == p;
    }
    return ends / 2 + trees == size_of(set);
  }
};

// One thread's images of the vertices that are fixed.
class Images {
 public:
  explicit Images(const Product& product)
      : product_(product), places_(product.graph.vertex_count(), 0) {}

  std::array<Vertex, most_vertices> of{};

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
      if (product_.is_lighter(of[first_of(rest)], of[guide])) guide = first_of(rest);
    }
    const EdgeIndex end = product_.first_arc(of[guide] + 1);
    for (EdgeIndex arc = product_.first_arc(of[guide]); arc < end; ++arc) {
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
#pragma omp for schedule(dynamic, 16)
    for (Vertex v = 0; v < product.graph.vertex_count(); ++v) {
      images.set_root(v);
      for (EdgeIndex arc = product.first_arc(v); arc < product.first_arc(v + 1); ++arc) {
        const Vertex w = product.target(arc);
        if (product.is_lighter(v, w)) continue;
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

bool sum_out_one(Product& product) {
  for (const unsigned degree : {1, 2}) {
    for (unsigned p = 0; p < product.pattern.size; ++p) {
      const Mask around = product.pattern.neighbours[p];
      if (size_of(around) != degree) continue;
      if (degree == 2 && !product.pattern.has_edge(first_of(around), last_of(around))) continue;
      (degree == 1 ? sum_out_leaf : sum_out_tip)(product, p);
      return true;
    }
  }
  return false;
}

// Sums over the images of the vertices in `cut`, which is connected, and of the forest without it.
class CutSum {
 public:
  // With `root_is_heaviest`, only over the maps in which `root` is the first vertex to have the
  // heaviest image.
  CutSum(const Product& product, Mask cut, unsigned root, bool root_is_heaviest)
      : product_(product),
        cut_(cut),
        root_(root),
        root_is_heaviest_(root_is_heaviest),
        images_(product) {}

  Residue from(Vertex image) {
    images_.set_root(image);
    images_.of[root_] = image;
    return weight(product_.of_vertex[root_], image) * sum_with(only(root_));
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
  };

  Mask around(unsigned p) const { return product_.pattern.neighbours[p]; }

  bool allows(unsigned p, Vertex image) const {
    if (!root_is_heaviest_) return true;
    return image == images_.of[root_] ? p > root_ : product_.is_lighter(image, images_.of[root_]);
  }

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

  // A vertex that is not next to the cut has a child, since no leaves remain.
  void fill(unsigned p, Mask forest) {
    Mask children = around(p) & forest;
    for (Mask rest = children; rest != 0; rest &= rest - 1) fill(first_of(rest), forest & ~only(p));
    Sums& own = sums_[p];
    own.at.resize(product_.graph.vertex_count());
    for (const Vertex image : own.support) own.at[image] = 0;
    own.support.clear();
    if ((around(p) & cut_) != 0) {
      images_.for_each_choice(p, around(p) & cut_, [&](Vertex image, Residue factor) {
        if (allows(p, image)) own.add(image, factor);
      });
    } else {
      push(first_of(children), p);
      children &= children - 1;
    }
    for (; children != 0; children &= children - 1) {
      for (const Vertex image : own.support) own.at[image] *= pull(first_of(children), p, image);
    }
  }

  void push(unsigned child, unsigned p) {
    for (const Vertex from : sums_[child].support) {
      const Residue sum = sums_[child].at[from];
      const EdgeIndex end = product_.first_arc(from + 1);
      for (EdgeIndex arc = product_.first_arc(from); arc < end; ++arc) {
        const Vertex image = product_.target(arc);
        if (allows(p, image)) sums_[p].add(image, sum * weight(product_.of_arc[child][p], arc));
      }
    }
    for (const Vertex image : sums_[p].support) {
      sums_[p].at[image] *= weight(product_.of_vertex[p], image);
    }
  }

  Residue pull(unsigned child, unsigned p, Vertex image) const {
    const Sums& below = sums_[child];
    const Factors& weights = product_.of_arc[p][child];
    Residue sum = 0;
    if (below.support.size() < product_.graph.degree(image) / 16) {
      for (const Vertex other : below.support) {
        const EdgeIndex arc = product_.find_arc(image, other);
        if (arc != no_arc) sum += below.at[other] * weight(weights, arc);
      }
      return sum;
    }
    const EdgeIndex end = product_.first_arc(image + 1);
    for (EdgeIndex arc = product_.first_arc(image); arc < end; ++arc) {
      sum += below.at[product_.target(arc)] * weight(weights, arc);
    }
    return sum;
  }

  const Product& product_;
  Mask cut_;
  unsigned root_;
  bool root_is_heaviest_;
  Images images_;
  Sums sums_[most_vertices];
};

Residue sum_over_cut(const Product& product, Mask cut, unsigned root, bool root_is_heaviest) {
  Residue total = 0;
#pragma omp parallel reduction(plus : total)
  {
    CutSum sum(product, cut, root, root_is_heaviest);
#pragma omp for schedule(dynamic, 16)
    for (Vertex v = 0; v < product.graph.vertex_count(); ++v) total += sum.from(v);
  }
  return total;
}

// The smallest, and among those the one with the most edges.
Mask choose_cut(const Product& product) {
  Mask best = product.remaining;
  const auto cost = [&](Mask cut) {
    unsigned sum = 0;
    for (Mask rest = cut; rest != 0; rest &= rest - 1) {
      sum += 64 - size_of(product.pattern.neighbours[first_of(rest)]);
    }
    return sum;
  };
  for (Mask cut = product.remaining; cut != 0; cut = (cut - 1) & product.remaining) {
    if (product.pattern.component(first_of(cut), cut) == cut &&
        product.is_forest(product.remaining & ~cut) && cost(cut) < cost(best)) {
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

Residue count_homomorphisms(const Graph& graph, const Pattern& pattern) {
  if (pattern.is_clique()) return count_maps_of_clique(graph, pattern.size);
  Product product{graph, pattern, pattern.vertices()};
  while (sum_out_one(product)) {
  }
  if (product.pattern.edge_count() != size_of(product.remaining)) {
    const Mask cut = choose_cut(product);
    return sum_over_cut(product, cut, first_of(cut), false);
  }
  // Any vertex cuts a cycle. Starting from the heaviest image keeps the walks away from the hubs.
  Residue total = 0;
  for (unsigned p = 0; p < pattern.size; ++p) {
    if (holds(product.remaining, p)) total += sum_over_cut(product, only(p), p, true);
  }
  return total;
}

}  // namespace ksweep::graph::subgraphs
