// One vertex's part of the GPU's search along wedges: who its partners are, and what they can
// score.
#pragma once

#include "pool.cuh"

namespace ksweep::graph::link_prediction {

// What the kernels of a round share.
struct Wedges {
  Csr input;
  // The next four are null unless the rows are in the order of falling degree.
  Csr ranked;
  const Vertex* originals;
  const Vertex* places;
  const Vertex* degree_starts;  // for each degree: the first place that has no more
  Vertex max_degree;
  Scorer scorer;
  std::uint64_t largest_weight;
  PoolView pool;
  std::uint8_t* finished;  // for each row

  __device__ bool is_ranked() const { return originals != nullptr; }
  __device__ bool is_weighted() const { return scorer.weight.by_degree != nullptr; }
};

// A vertex is paired with the later ones of the input. In the order of degree it is paired with the
// earlier ones, which are few where the lists are long, and whose degrees are at least its own.
class Row {
 public:
  __device__ Row(const Wedges& wedges, Vertex index)
      : wedges_(wedges),
        index_(index),
        original_(wedges.is_ranked() ? wedges.originals[index] : index),
        reads_ranked_(wedges.is_ranked()),
        middles_(graph().neighbours(index)) {}

  // The numbers of middles and partners are this graph's.
  __device__ const Csr& graph() const { return reads_ranked_ ? wedges_.ranked : wedges_.input; }
  __device__ VertexList middles() const { return middles_; }
  __device__ std::uint64_t weight_of(Vertex middle) const {
    return wedges_.is_weighted() ? wedges_.scorer.weight(graph().degree(middle)) : 1;
  }

  // With common neighbours of this weight, and the partner that suits best.
  __device__ bool could_win(std::uint64_t weight) const {
    if (weight == 0) return false;
    const Vertex first = wedges_.is_ranked() ? 0 : original_;
    return wedges_.pool.admits({ceiling(weight), first, original_ + !wedges_.is_ranked()});
  }

  // A row that can only tie needs a partner with a low number, and next to all its middles. The
  // last middles have the shortest lists, and so are the likeliest to have no such neighbour.
  __device__ bool loses_every_tie() const {
    if (wedges_.is_weighted() || !can_only_tie(middles_.size)) return false;
    for (Vertex i = 1; i <= min(middles_.size, 8U); ++i) {
      const Vertex middle = wedges_.originals[middles_[middles_.size - i]];
      if (wedges_.input.neighbours(middle)[0] > wedges_.pool.threshold.a) return true;
    }
    return false;
  }

  // Less weight than this cannot win.
  __device__ std::uint64_t least_weight() const {
    const double score = wedges_.pool.threshold.score;
    double least = score * wedges_.scorer.weight.units;
    if (wedges_.scorer.measure == Measure::jaccard) {
      least = score * middles_.size * (wedges_.is_ranked() ? 2 / (1 + score) : 1);
    } else if (wedges_.scorer.measure == Measure::overlap) {
      least = wedges_.is_ranked() ? score * middles_.size : 0;
    }
    return max(static_cast<std::uint64_t>(ceil(least / slack)), std::uint64_t{1});
  }

  struct Range {
    Vertex begin, end;
  };

  // The partners that could win; `weight` is that of all the middles. May change graph().
  __device__ Range choose_partners(std::uint64_t weight) {
    if (!wedges_.is_ranked()) return {index_ + 1, wedges_.input.vertex_count};
    const Link& threshold = wedges_.pool.threshold;
    Vertex begin = 0;
    if (wedges_.scorer.measure == Measure::jaccard &&
        middles_.size * slack < threshold.score * wedges_.max_degree) {
      begin = wedges_.degree_starts[static_cast<Vertex>(middles_.size * slack / threshold.score)];
    }
    // The input's lists have the low numbers first. Otherwise a hub's leaves would all be paired.
    if (can_only_tie(weight) && threshold.a < index_ - begin) {
      reads_ranked_ = false;
      middles_ = graph().neighbours(original_);
      return {0, threshold.a + 1};
    }
    return {begin, index_};
  }

  __device__ Link link(Vertex partner, Vertex degree, std::uint64_t weight) const {
    const Vertex other = reads_ranked_ ? wedges_.originals[partner] : partner;
    if (!wedges_.is_weighted()) weight = min(weight, std::uint64_t{min(degree, middles_.size)});
    return {wedges_.scorer(weight, middles_.size, degree), min(other, original_),
            max(other, original_)};
  }

  // For a link that the pool admits. Drops it if it is an edge, or another row's.
  __device__ void offer(Vertex partner, const Link& link) {
    if (reads_ranked_ != wedges_.is_ranked() && wedges_.places[partner] >= index_) return;
    if (middles_.contains(partner) || wedges_.pool.offer(link, index_)) return;
    set_finished(false);
    is_abandoned_ = true;
  }
  // Whether this thread has found the pool full, so that the row will be searched again.
  __device__ bool is_abandoned() const { return is_abandoned_; }

  // A row is finished from its start, until something is left out.
  __device__ void set_finished(bool is) const { wedges_.finished[index_] = is; }

 private:
  static constexpr double slack = 1 + 1e-12;  // for the rounding of a bound

  __device__ double ceiling(std::uint64_t weight) const {
    const Vertex degree = middles_.size;
    if (!wedges_.is_weighted()) weight = min(weight, std::uint64_t{degree});
    return wedges_.is_ranked() ? wedges_.scorer(weight, degree, degree)
                               : wedges_.scorer.ceiling(weight, degree);
  }

  // And win the tie only by the partner's number.
  __device__ bool can_only_tie(std::uint64_t weight) const {
    const Link& threshold = wedges_.pool.threshold;
    return wedges_.is_ranked() && original_ > threshold.a && ceiling(weight) == threshold.score;
  }

  const Wedges& wedges_;
  Vertex index_, original_;
  bool reads_ranked_;
  bool is_abandoned_ = false;
  VertexList middles_;
};

}  // namespace ksweep::graph::link_prediction
