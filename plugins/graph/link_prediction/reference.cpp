// The links that the variants are checked against, by one method for all measures: each vertex adds
// up every wedge to a later vertex, and then tries the other vertices, best first. It has its own
// formulas and its own order, and skips a vertex only if nothing at all could make it count.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <optional>
#include <tuple>

#include "link_prediction.hpp"

namespace ksweep::graph::link_prediction {
namespace {

bool comes_first(const Link& x, const Link& y) {
  return std::tie(y.score, x.a, x.b) < std::tie(x.score, y.a, y.b);
}

double formula(Measure measure, double common, double degree_a, double degree_b) {
  if (measure == Measure::preferential_attachment) return degree_a * degree_b;
  if (measure == Measure::total_neighbors) return degree_a + degree_b - common;
  if (common == 0) return 0;
  if (measure == Measure::jaccard) return common / (degree_a + degree_b - common);
  if (measure == Measure::overlap) return common / std::min(degree_a, degree_b);
  return common;
}

struct Question {
  const Graph& graph;
  Measure measure;
  WeightTable weight;
  std::size_t count;
  std::vector<Vertex> by_degree;  // falling, and then by rising number

  bool uses_degrees() const { return formula(measure, 0, 1, 1) > 0; }
  Link link(Vertex a, Vertex b, std::uint64_t common) const {
    const double shared = static_cast<double>(common) / weight.units;
    return {formula(measure, shared, graph.degree(a), graph.degree(b)), a, b};
  }
};

// One thread's work: the links from one vertex to later ones that beat `worst`.
class Row {
 public:
  explicit Row(const Question& question)
      : question_(question), graph_(question.graph), common_(graph_.vertex_count(), 0) {}

  std::optional<Link> worst;
  std::vector<Link> links;

  void fill(Vertex a) {
    links.clear();
    if (!qualifies({best_score(a), a, a + 1})) return;
    const auto is_edge = [&](Vertex b) {
      return std::ranges::binary_search(graph_.neighbours(a), b);
    };
    if (question_.measure != Measure::preferential_attachment) add_wedges(a);
    for (const Vertex b : reached_) {
      const Link link = question_.link(a, b, common_[b]);
      if (qualifies(link) && !is_edge(b)) links.push_back(link);
    }

    const bool is_by_degree =
        question_.link(a, a, 0).score > 0 || question_.measure == Measure::total_neighbors;
    std::size_t taken = 0;
    for (Vertex i = is_by_degree ? 0 : a + 1; i < graph_.vertex_count() && taken < question_.count;
         ++i) {
      const Vertex b = is_by_degree ? question_.by_degree[i] : i;
      const Link link{question_.link(a, b, 0).score, a, std::max(b, a + 1)};
      if (!qualifies(link)) break;
      if (b <= a || common_[b] != 0 || is_edge(b)) continue;
      links.push_back(link);
      ++taken;
    }
    for (const Vertex b : reached_) common_[b] = 0;
    reached_.clear();
  }

 private:
  bool qualifies(const Link& link) const { return !worst || comes_first(link, *worst); }

  // With the largest hub that is no neighbour, or with a twin.
  double best_score(Vertex a) const {
    if (question_.uses_degrees()) {
      // Vertex a itself ends the search at the latest.
      const auto is_apart = [&](Vertex b) {
        return !std::ranges::binary_search(graph_.neighbours(a), b);
      };
      return question_.link(a, *std::ranges::find_if(question_.by_degree, is_apart), 0).score;
    }
    std::uint64_t all = 0;
    for (const Vertex v : graph_.neighbours(a)) all += question_.weight(graph_.degree(v));
    return question_.link(a, a, all).score;
  }

  void add_wedges(Vertex a) {
    for (const Vertex middle : graph_.neighbours(a)) {
      const std::uint64_t weight = question_.weight(graph_.degree(middle));
      const auto ends = graph_.neighbours(middle);
      for (auto end = ends.rbegin(); *end > a; ++end) {
        if (common_[*end] == 0) reached_.push_back(*end);
        common_[*end] += weight;
      }
    }
  }

  const Question& question_;
  const Graph& graph_;
  std::vector<std::uint64_t> common_;
  std::vector<Vertex> reached_;
};

}  // namespace

std::vector<Link> reference_links(const Graph& graph, Measure measure, WeightTable weight,
                                  std::size_t count) {
  if (count == 0) return {};
  Question question{graph, measure, weight, count, std::vector<Vertex>(graph.vertex_count())};
  std::iota(question.by_degree.begin(), question.by_degree.end(), 0);
  std::ranges::stable_sort(question.by_degree, std::greater(),
                           [&](Vertex v) { return graph.degree(v); });
  std::vector<Link> heap;  // the worst is on top
#pragma omp parallel
  {
    Row row(question);
#pragma omp for schedule(dynamic, 16)
    for (Vertex i = 0; i < graph.vertex_count(); ++i) {
      row.fill(question.uses_degrees() ? question.by_degree[i] : i);
      if (row.links.empty()) continue;
#pragma omp critical
      {
        for (const Link& link : row.links) {
          if (heap.size() == count) {
            if (!comes_first(link, heap.front())) continue;
            std::ranges::pop_heap(heap, comes_first);
            heap.pop_back();
          }
          heap.push_back(link);
          std::ranges::push_heap(heap, comes_first);
        }
        if (heap.size() == count) row.worst = heap.front();
      }
    }
  }
  std::ranges::sort(heap, comes_first);
  if (heap.size() != count) fail("the reference found ", heap.size(), " links and not ", count);
  return heap;
}

double plain_score(const Graph& graph, Measure measure, Vertex a, Vertex b) {
  std::vector<Vertex> common;
  std::ranges::set_intersection(graph.neighbours(a), graph.neighbours(b),
                                std::back_inserter(common));
  double sum = 0;
  for (const Vertex v : common) {
    sum += measure == Measure::adamic_adar           ? 1 / std::log(graph.degree(v))
           : measure == Measure::resource_allocation ? 1.0 / graph.degree(v)
                                                     : 1;
  }
  return formula(measure, sum, graph.degree(a), graph.degree(b));
}

}  // namespace ksweep::graph::link_prediction
