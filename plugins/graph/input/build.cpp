// Scattering edges straight into their lists misses the cache once an edge. So the vertices are cut
// into buckets whose edges fit in the cache (as in propagation blocking: Beamer, Asanovic and
// Patterson, 2017), and all sorting is done by counting, a batch or a bucket at a time:
//   1. point each undirected edge from its lower end, and group each batch by that end's bucket;
//   2. gather a bucket from all batches, sort it and drop its repeats: these are the upper lists;
//   3. turn those edges round and group them again. They arrive sorted, as the lower lists.
#include "build.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "hash.hpp"

namespace ksweep::graph {
namespace {

constexpr uint64_t edges_per_bucket = 1 << 15;
constexpr uint64_t most_buckets = 1 << 12;
constexpr int widest_digit = 12;

struct Buckets {
  Vertex vertex_count;
  int shift = 0;

  Buckets(Vertex vertices, uint64_t edges) : vertex_count(vertices) {
    const uint64_t wanted = std::min(edges / edges_per_bucket + 1, most_buckets);
    while (count() > wanted) ++shift;
  }
  size_t count() const { return (vertex_count + (uint64_t{1} << shift) - 1) >> shift; }
  Vertex first(size_t bucket) const { return std::min<uint64_t>(bucket << shift, vertex_count); }
  Vertex size(size_t bucket) const { return first(bucket + 1) - first(bucket); }
};

// A stable sort by key(edge), which is below `keys`. Returns where each key's edges start.
template <class Key>
std::vector<size_t> counting_sort(EdgeBatch& batch, EdgeBatch& spare, size_t keys, Key key) {
  std::vector<size_t> starts(keys + 2);
  for (const Edge edge : batch.edges) ++starts[key(edge) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  spare.edges.clear();
  spare.edges.resize(batch.edges.size());
  spare.weights.resize(batch.weights.size());
  const bool weighted = !batch.weights.empty();
  for (size_t i = 0; i < batch.edges.size(); ++i) {
    const size_t place = starts[key(batch.edges[i]) + 1]++;
    spare.edges[place] = batch.edges[i];
    if (weighted) spare.weights[place] = batch.weights[i];
  }
  std::swap(batch, spare);
  return starts;
}

// A stable sort by the low `bits` bits of one end.
void radix_sort(EdgeBatch& batch, EdgeBatch& spare, Vertex Edge::* end, int bits) {
  const int passes = (bits + widest_digit - 1) / widest_digit;
  for (int pass = 0; pass < passes; ++pass) {
    const int width = (bits + passes - 1) / passes;
    const Vertex mask = (Vertex{1} << width) - 1;
    counting_sort(batch, spare, mask + 1,
                  [=](Edge edge) { return (edge.*end >> pass * width) & mask; });
  }
}

// Batches, each grouped by the bucket of its edges' `from`.
class Grouped {
 public:
  Grouped(std::vector<EdgeBatch> batches, const Buckets& buckets)
      : batches_(std::move(batches)), starts_(batches_.size()) {
    PerThread<EdgeBatch> spare;
    parallel_for(batches_.size(), [&](size_t i) {
      starts_[i] = counting_sort(batches_[i], spare.mine(), buckets.count(),
                                 [shift = buckets.shift](Edge edge) { return edge.from >> shift; });
    });
  }

  size_t size(size_t bucket) const {
    size_t count = 0;
    for (const auto& starts : starts_) count += starts[bucket + 1] - starts[bucket];
    return count;
  }

  // Replaces `result` with the bucket's edges, in the order of the batches.
  void gather(size_t bucket, EdgeBatch& result) const {
    result.edges.clear();
    result.weights.clear();
    result.edges.reserve(size(bucket));
    for (size_t i = 0; i < batches_.size(); ++i) {
      const auto append = [&](const auto& from, auto& to) {
        if (from.empty()) return;
        to.insert(to.end(), from.begin() + starts_[i][bucket],
                  from.begin() + starts_[i][bucket + 1]);
      };
      append(batches_[i].edges, result.edges);
      append(batches_[i].weights, result.weights);
    }
  }

 private:
  std::vector<EdgeBatch> batches_;
  std::vector<std::vector<size_t>> starts_;
};

// The clean lists of one bucket's vertices.
struct Lists {
  Array<Vertex> lengths;
  Array<Vertex> neighbours;
  Array<Weight> weights;
};

struct Workspace {
  EdgeBatch batch, spare;
};

// Drops loops and repeats from a sorted batch.
void keep_distinct(EdgeBatch& batch) {
  auto& [edges, weights] = batch;
  const bool weighted = !weights.empty();
  size_t kept = 0;
  Edge last{0, 0};
  for (size_t i = 0; i < edges.size(); ++i) {
    const Edge edge = edges[i];
    if (edge.from == edge.to) continue;
    if (edge.from != last.from || edge.to != last.to) {
      if (weighted) weights[kept] = weights[i];
      edges[kept++] = last = edge;
    } else if (weighted) {
      weights[kept - 1] = std::min(weights[kept - 1], weights[i]);
    }
  }
  edges.resize(kept);
  if (weighted) weights.resize(kept);
}

std::vector<Lists> sorted_lists(std::vector<EdgeBatch> batches, const Buckets& buckets) {
  const Grouped grouped(std::move(batches), buckets);
  std::vector<Lists> result(buckets.count());
  PerThread<Workspace> workspaces;
  parallel_for(buckets.count(), [&](size_t bucket) {
    auto& [batch, spare] = workspaces.mine();
    grouped.gather(bucket, batch);
    radix_sort(batch, spare, &Edge::to, static_cast<int>(std::bit_width(buckets.vertex_count - 1)));
    radix_sort(batch, spare, &Edge::from, buckets.shift);
    keep_distinct(batch);
    Lists& lists = result[bucket];
    lists = {Array<Vertex>(buckets.size(bucket), 0), Array<Vertex>(batch.edges.size()),
             batch.weights};
    const Vertex first = buckets.first(bucket);
    for (size_t i = 0; i < batch.edges.size(); ++i) {
      ++lists.lengths[batch.edges[i].from - first];
      lists.neighbours[i] = batch.edges[i].to;
    }
  });
  return result;
}

// Every edge turned round, in rising order of its new `to`.
std::vector<EdgeBatch> reversed(const std::vector<Lists>& all, const Buckets& buckets) {
  constexpr size_t buckets_per_batch = 16;
  std::vector<EdgeBatch> batches((all.size() + buckets_per_batch - 1) / buckets_per_batch);
  const auto fill = [&](size_t begin, size_t end) {
    EdgeBatch& batch = batches[begin / buckets_per_batch];
    const auto part = std::span(all).subspan(begin, end - begin);
    size_t count = 0;
    for (const Lists& lists : part) count += lists.neighbours.size();
    batch.edges.resize(count);
    Edge* next = batch.edges.data();
    Vertex v = buckets.first(begin);
    for (const Lists& lists : part) {
      const Vertex* neighbour = lists.neighbours.data();
      for (const Vertex length : lists.lengths) {
        for (Vertex i = 0; i < length; ++i) *next++ = {*neighbour++, v};
        ++v;
      }
      batch.weights.insert(batch.weights.end(), lists.weights.begin(), lists.weights.end());
    }
  };
  parallel_ranges(all.size(), fill, buckets_per_batch);
  return batches;
}

struct Arrays {
  Array<EdgeIndex> offsets;
  Array<Vertex> neighbours;
  Array<Weight> weights;
};

// Writes the lists of the vertices from `first` on, from `start` on: the lower part, then the
// upper.
void join_lists(const EdgeBatch& lower, const Lists& upper, Vertex first, EdgeIndex start,
                Arrays& graph) {
  const bool weighted = !graph.weights.empty();
  // Each offset first counts its lower list, then marks that list's end, and ends at its start.
  EdgeIndex* const offsets = graph.offsets.data();
  std::fill_n(offsets + first, upper.lengths.size(), 0);
  for (const Edge edge : lower.edges) ++offsets[edge.from];
  size_t copied = 0;
  for (size_t i = 0; i < upper.lengths.size(); ++i) {
    const Vertex length = upper.lengths[i];
    start = offsets[first + i] += start;
    std::copy_n(upper.neighbours.data() + copied, length, graph.neighbours.data() + start);
    if (weighted) std::copy_n(upper.weights.data() + copied, length, graph.weights.data() + start);
    start += length;
    copied += length;
  }
  for (size_t i = lower.edges.size(); i-- > 0;) {
    const EdgeIndex place = --offsets[lower.edges[i].from];
    graph.neighbours[place] = lower.edges[i].to;
    if (weighted) graph.weights[place] = lower.weights[i];
  }
}

void point_upwards(std::vector<EdgeBatch>& batches) {
  parallel_for(batches.size(), [&](size_t i) {
    for (Edge& edge : batches[i].edges) {
      edge = {std::min(edge.from, edge.to), std::max(edge.from, edge.to)};
    }
  });
}

uint64_t count_loops(const std::vector<EdgeBatch>& batches) {
  std::atomic<uint64_t> loops = 0;
  parallel_for(batches.size(), [&](size_t i) {
    loops += std::ranges::count_if(batches[i].edges, [](Edge e) { return e.from == e.to; });
  });
  return loops;
}

// Whether each arc has a reverse of the same weight.
bool is_symmetric(const Graph& graph) {
  const bool weighted = !graph.weight_array().empty();
  std::atomic<uint64_t> total = 0;
  parallel_ranges(graph.vertex_count(), [&](Vertex begin, Vertex end) {
    uint64_t sum = 0;
    for (Vertex v = begin; v < end; ++v) {
      for (Vertex i = 0; i < graph.degree(v); ++i) {
        const uint64_t salt = weighted ? mix_bits(std::bit_cast<uint64_t>(graph.weights(v)[i])) : 0;
        sum += imbalance(v, graph.neighbours(v)[i], salt);
      }
    }
    total += sum;
  });
  return total == 0;
}

}  // namespace

Graph build_graph(std::vector<EdgeBatch> batches, Vertex vertex_count, bool directed) {
  const bool weighted = !batches.empty() && !batches.front().weights.empty();
  const Buckets buckets(vertex_count, count_edges(batches));
  if (!directed) point_upwards(batches);
  const std::vector<Lists> upper = sorted_lists(std::move(batches), buckets);
  const Grouped lower(directed ? std::vector<EdgeBatch>() : reversed(upper, buckets), buckets);

  std::vector<EdgeIndex> starts(buckets.count() + 1);
  for (size_t bucket = 0; bucket < buckets.count(); ++bucket) {
    starts[bucket + 1] = starts[bucket] + lower.size(bucket) + upper[bucket].neighbours.size();
  }
  const EdgeIndex total = starts.back();
  Arrays graph{Array<EdgeIndex>(size_t{vertex_count} + 1), Array<Vertex>(total),
               Array<Weight>(weighted ? total : 0)};
  graph.offsets.back() = total;
  PerThread<EdgeBatch> gathered;
  parallel_for(buckets.count(), [&](size_t bucket) {
    lower.gather(bucket, gathered.mine());
    join_lists(gathered.mine(), upper[bucket], buckets.first(bucket), starts[bucket], graph);
  });
  return {std::move(graph.offsets), std::move(graph.neighbours), std::move(graph.weights),
          directed};
}

LoadedGraph finish(RawGraph raw, const LoadOptions& options) {
  LoadReport& report = raw.report;
  if (options.weighted && !raw.has_weights) report.notes.emplace_back("no weights, so each is 1");
  if (options.directed && raw.undirected) {
    report.notes.emplace_back("the input is undirected, so its edges go both ways");
  }
  const bool may_follow = raw.has_arcs && options.follows_arcs && !options.directed;
  uint64_t listed = raw.clean ? raw.clean->neighbour_array().size() : count_edges(raw.batches);
  if (!raw.clean) {
    report.self_loops = count_loops(raw.batches);
    listed -= report.self_loops;
    raw.clean = build_graph(std::move(raw.batches), raw.names.count,
                            may_follow || (options.directed && !raw.undirected));
  }
  if (may_follow && is_symmetric(*raw.clean)) {
    raw.clean = raw.clean->as_undirected();
  } else if (may_follow) {
    report.notes.emplace_back("its arcs are followed one way; directed = false makes them edges");
  } else if (raw.has_arcs && !options.directed && listed < 2 * raw.clean->edge_count()) {
    report.notes.emplace_back("its one-way arcs are read as undirected edges");
  }
  const uint64_t needed = raw.clean->edge_count() * (raw.lists_both_ends ? 2 : 1);
  report.repeated_edges = listed - std::min(listed, needed);
  return {std::move(*raw.clean), std::move(raw.names), std::move(report)};
}

}  // namespace ksweep::graph
