// Power iteration in which each vertex pulls its neighbours' shares. A graph with hubs is numbered
// anew by falling degree, so that the shares that are read most lie together and stay in the cache
// (Zhang and others, "Making caches work for graph analytics", 2017).
#include <algorithm>
#include <array>
#include <cmath>
#include <ksweep/graph/degree_order.hpp>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include "pagerank.hpp"

namespace ksweep::graph::pagerank {
namespace {

// Without hubs no shares are read much more than others, and the graph's own order may be local.
bool has_hubs(const Graph& graph) {
  return EdgeIndex{graph.max_degree()} * graph.vertex_count() > 16 * graph.neighbour_array().size();
}

// The lists of in-neighbours, in the numbering that the iteration uses.
class Lists {
 public:
  explicit Lists(const Graph& graph) : incoming_(graph.transposed()) {
    const Vertex count = graph.vertex_count();
    offsets = incoming_.offset_array();
    sources = incoming_.neighbour_array();
    if (has_hubs(graph)) renumber(places_by_degree(graph));
    if (graph.is_directed()) out_degrees_.resize(count);
    Vertex sinks = 0;
#pragma omp parallel for reduction(+ : sinks) if (count > 1 << 16)
    for (Vertex v = 0; v < count; ++v) {
      if (graph.is_directed()) out_degrees_[place_of(v)] = graph.degree(v);
      sinks += graph.degree(v) == 0 ? 1 : 0;
    }
    sink_count = sinks;
    const auto work_before = [&](Vertex v) { return offsets[v] + 4 * EdgeIndex{v}; };
    while (chunks.back() < count) {
      const auto later = std::views::iota(chunks.back() + 1, count);
      const EdgeIndex wanted = work_before(chunks.back()) + (1 << 15);
      const auto end = std::ranges::lower_bound(later, wanted, {}, work_before);
      chunks.push_back(end != later.end() ? *end : count);
    }
  }

  Vertex place_of(Vertex v) const { return places_.empty() ? v : places_[v]; }
  Vertex vertex_count() const { return static_cast<Vertex>(offsets.size() - 1); }
  Vertex out_degree(Vertex place) const {
    return out_degrees_.empty() ? offsets[place + 1] - offsets[place] : out_degrees_[place];
  }

  Vertex sink_count = 0;
  std::span<const EdgeIndex> offsets;
  std::span<const Vertex> sources;
  std::vector<Vertex> chunks{0};  // bounds of runs of vertices with about equal work

 private:
  void renumber(Array<Vertex> places) {
    const Vertex count = incoming_.vertex_count();
    own_offsets_.resize(offsets.size());
    own_sources_.resize(sources.size());
    own_offsets_[0] = 0;
#pragma omp parallel for if (count > 1 << 16)
    for (Vertex v = 0; v < count; ++v) own_offsets_[places[v] + 1] = incoming_.degree(v);
    std::partial_sum(own_offsets_.begin(), own_offsets_.end(), own_offsets_.begin());
#pragma omp parallel for schedule(dynamic, 256)
    for (Vertex v = 0; v < count; ++v) {
      Vertex* next = own_sources_.data() + own_offsets_[places[v]];
      for (const Vertex from : incoming_.neighbours(v)) *next++ = places[from];
    }
    places_ = std::move(places);
    offsets = own_offsets_;
    sources = own_sources_;
    incoming_ = {};
  }

  Graph incoming_;
  Array<Vertex> places_;       // by the graph's numbers; empty if those are kept
  Array<Vertex> out_degrees_;  // by place; empty if they are the in-degrees
  Array<EdgeIndex> own_offsets_;
  Array<Vertex> own_sources_;
};

// Eight shares are added in their own precision, and those sums in double precision.
template <class Share>
double sum_shares(const Share* shares, const Vertex* from, const Vertex* end) {
  double sum = 0;
  for (; end - from >= 8; from += 8) {
    __builtin_prefetch(from + 128, 0, 0);  // as read once, so that it evicts no shares
    sum += ((shares[from[0]] + shares[from[1]]) + (shares[from[2]] + shares[from[3]])) +
           ((shares[from[4]] + shares[from[5]]) + (shares[from[6]] + shares[from[7]]));
  }
  for (; from != end; ++from) sum += shares[*from];
  return sum;
}

struct Totals {
  double change = 0, rank_of_sinks = 0;
};

// Only shares are kept, since a step is bound by memory: a rank is a share times its divisor. Each
// step reads one array of them, and writes the other.
template <class Share>
class Iteration {
 public:
  explicit Iteration(const Lists& lists)
      : lists_(lists),
        shares_{Array<Share>(lists.vertex_count()), Array<Share>(lists.vertex_count())},
        chunk_totals_(lists.chunks.size() - 1) {}

  void solve(Problem& problem, const Rule& rule) {
    Totals totals = start(rule);
    std::uint32_t iterations = 0;
    do {
      totals = step(rule, totals.rank_of_sinks);
    } while (!rule.stops(++iterations, totals.change));

#pragma omp parallel for if (chunk_totals_.size() > 1)
    for (Vertex v = 0; v < rule.vertex_count; ++v) {
      const double divisor = std::max(problem.graph.degree(v), 1U);
      problem.ranks.host[v] = shares_[0][lists_.place_of(v)] * divisor;
      problem.previous.host[v] = shares_[1][lists_.place_of(v)] * divisor;
    }
    problem.iterations.host[0] = iterations;
  }

 private:
  Totals start(const Rule& rule) {
    const double of_sink = rule.first_rank(true, lists_.sink_count);
    const double of_other = rule.first_rank(false, lists_.sink_count);
    Share* shares = shares_[0].data();
#pragma omp parallel for if (chunk_totals_.size() > 1)
    for (Vertex v = 0; v < rule.vertex_count; ++v) {
      const Vertex degree = lists_.out_degree(v);
      shares[v] = static_cast<Share>(degree == 0 ? of_sink : of_other / degree);
    }
    return {0, of_sink * lists_.sink_count};
  }

  // The totals are added by chunks, in order, so that no rank depends on the thread count.
  Totals step(const Rule& rule, double rank_of_sinks) {
    const double base = rule.base_rank(rank_of_sinks);
#pragma omp parallel for schedule(dynamic) if (chunk_totals_.size() > 1)
    for (std::size_t chunk = 0; chunk < chunk_totals_.size(); ++chunk) {
      chunk_totals_[chunk] = step_chunk(chunk, base, rule.damping);
    }
    std::swap(shares_[0], shares_[1]);
    Totals all;
    for (const Totals& totals : chunk_totals_) {
      all.change += totals.change;
      all.rank_of_sinks += totals.rank_of_sinks;
    }
    return all;
  }

  Totals step_chunk(std::size_t chunk, double base, double damping) {
    const Share* shares = shares_[0].data();
    Share* next = shares_[1].data();
    const Vertex* sources = lists_.sources.data();
    const EdgeIndex* offsets = lists_.offsets.data();
    Totals totals;
    for (Vertex v = lists_.chunks[chunk], end = lists_.chunks[chunk + 1]; v < end; ++v) {
      const double received = sum_shares(shares, sources + offsets[v], sources + offsets[v + 1]);
      const Vertex degree = lists_.out_degree(v);
      const double divisor = std::max(degree, 1U);
      next[v] = static_cast<Share>((base + damping * received) / divisor);
      // A plain difference could be fused with a product, and so differ from the written ranks'.
      const double rank = next[v] * divisor;
      const double previous = shares[v] * divisor;
      totals.change += std::max(rank, previous) - std::min(rank, previous);
      if (degree == 0) totals.rank_of_sinks += rank;
    }
    return totals;
  }

  const Lists& lists_;
  std::array<Array<Share>, 2> shares_;
  std::vector<Totals> chunk_totals_;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run) : rule_(run, problem.graph) {
    const auto& lists = run.shared<Lists>(problem.graph);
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
  kernel.cpu<OpenMp>("openmp", {.help = "pulls shares, with any hubs numbered first"});
}

}  // namespace ksweep::graph::pagerank
