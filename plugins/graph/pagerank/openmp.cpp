// Power iteration in which each vertex pulls its neighbours' shares. The vertices are numbered anew
// by falling degree, so that the shares that are read most lie together and stay in the cache
// (Zhang and others, "Making caches work for graph analytics", 2017).
#include <algorithm>
#include <array>
#include <cmath>
#include <ksweep/graph/degree_order.hpp>
#include <numeric>
#include <vector>

#include "pagerank.hpp"

namespace ksweep::graph::pagerank {
namespace {

// The lists of in-neighbours, in the new numbering.
struct Renumbered {
  Array<Vertex> places;  // by old number
  Array<Vertex> out_degrees;
  Array<EdgeIndex> offsets;
  Array<Vertex> sources;
  std::vector<Vertex> chunks{0};  // bounds of runs of vertices with about equal work

  explicit Renumbered(const Graph& graph)
      : places(places_by_degree(graph)),
        out_degrees(places.size()),
        offsets(places.size() + 1),
        sources(graph.neighbour_array().size()) {
    const Graph turned = graph.is_directed() ? graph.transposed() : Graph();
    const Graph& incoming = graph.is_directed() ? turned : graph;
    const Vertex count = graph.vertex_count();
    offsets[0] = 0;
#pragma omp parallel for if (count > 1 << 16)
    for (Vertex v = 0; v < count; ++v) {
      out_degrees[places[v]] = graph.degree(v);
      offsets[places[v] + 1] = incoming.degree(v);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
#pragma omp parallel for schedule(dynamic, 256)
    for (Vertex v = 0; v < count; ++v) {
      Vertex* next = sources.data() + offsets[places[v]];
      for (const Vertex from : incoming.neighbours(v)) *next++ = places[from];
    }
    const auto work_before = [&](Vertex v) { return offsets[v] + 4 * EdgeIndex{v}; };
    for (Vertex v = 1; v <= count; ++v) {
      if (v == count || work_before(v) - work_before(chunks.back()) >= 1 << 15) chunks.push_back(v);
    }
  }
};

// Eight shares are added in their own precision, and those sums in double precision.
template <class Share>
double sum_shares(const Share* shares, const Vertex* from, const Vertex* end) {
  double sum = 0;
  for (; end - from >= 8; from += 8) {
    sum += ((shares[from[0]] + shares[from[1]]) + (shares[from[2]] + shares[from[3]])) +
           ((shares[from[4]] + shares[from[5]]) + (shares[from[6]] + shares[from[7]]));
  }
  for (; from != end; ++from) sum += shares[*from];
  return sum;
}

struct Totals {
  double change = 0, rank_of_sinks = 0;
};

// Each step reads one half of each pair of arrays, and writes the other.
template <class Share>
class Iteration {
 public:
  explicit Iteration(const Renumbered& lists)
      : lists_(lists),
        ranks_{Array<double>(lists.places.size(), 0), Array<double>(lists.places.size())},
        shares_{Array<Share>(lists.places.size()), Array<Share>(lists.places.size())},
        chunk_totals_(lists.chunks.size() - 1) {}

  void solve(Problem& problem, const Rule& rule) {
    Totals totals = start(rule);
    std::uint32_t iterations = 0;
    do {
      totals = step(rule, totals.rank_of_sinks);
    } while (!rule.stops(++iterations, totals.change));

#pragma omp parallel for if (chunk_totals_.size() > 1)
    for (Vertex v = 0; v < rule.vertex_count; ++v) {
      problem.ranks.host[v] = ranks_[0][lists_.places[v]];
      problem.previous.host[v] = ranks_[1][lists_.places[v]];
    }
    problem.iterations.host[0] = iterations;
  }

 private:
  Totals start(const Rule& rule) {
    const auto sinks = std::ranges::equal_range(lists_.out_degrees, 0U, std::greater());
    return set_ranks([sink = rule.first_rank(true, sinks.size()),
                      other = rule.first_rank(false, sinks.size()),
                      first_sink = rule.vertex_count - sinks.size()](Vertex v) {
      return v < first_sink ? other : sink;
    });
  }

  Totals step(const Rule& rule, double rank_of_sinks) {
    return set_ranks([base = rule.base_rank(rank_of_sinks), damping = rule.damping,
                      shares = shares_[0].data(), sources = lists_.sources.data(),
                      offsets = lists_.offsets.data()](Vertex v) {
      return base + damping * sum_shares(shares, sources + offsets[v], sources + offsets[v + 1]);
    });
  }

  // The totals are added by chunks, in order, so that no rank depends on the thread count.
  template <class NewRank>
  Totals set_ranks(NewRank new_rank) {
#pragma omp parallel for schedule(dynamic) if (chunk_totals_.size() > 1)
    for (std::size_t chunk = 0; chunk < chunk_totals_.size(); ++chunk) {
      Totals totals;
      for (Vertex v = lists_.chunks[chunk]; v < lists_.chunks[chunk + 1]; ++v) {
        const double rank = new_rank(v);
        totals.change += std::abs(rank - ranks_[0][v]);
        ranks_[1][v] = rank;
        if (lists_.out_degrees[v] == 0) {
          totals.rank_of_sinks += rank;
        } else {
          shares_[1][v] = static_cast<Share>(rank / lists_.out_degrees[v]);
        }
      }
      chunk_totals_[chunk] = totals;
    }
    std::swap(ranks_[0], ranks_[1]);
    std::swap(shares_[0], shares_[1]);
    Totals all;
    for (const Totals& totals : chunk_totals_) {
      all.change += totals.change;
      all.rank_of_sinks += totals.rank_of_sinks;
    }
    return all;
  }

  const Renumbered& lists_;
  std::array<Array<double>, 2> ranks_;
  std::array<Array<Share>, 2> shares_;
  std::vector<Totals> chunk_totals_;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run) : rule_(run, problem.graph) {
    const auto& lists = run.shared<Renumbered>(problem.graph);
    if (rule_.allows_floats()) {
      in_floats_ = &run.shared<Iteration<float>>(lists);
    } else {
      in_doubles_ = &run.shared<Iteration<double>>(lists);
    }
  }

  void operator()(Problem& problem, Run& /*run*/) const {
    if (in_floats_ != nullptr) {
      in_floats_->solve(problem, rule_);
    } else {
      in_doubles_->solve(problem, rule_);
    }
  }

 private:
  Rule rule_;
  Iteration<float>* in_floats_ = nullptr;
  Iteration<double>* in_doubles_ = nullptr;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "pulls shares, with the vertices in order of degree"});
}

}  // namespace ksweep::graph::pagerank
