// A common neighbour of an edge's ends is the third corner of a triangle. So each triangle is found
// once, in the degree-oriented graph (Chiba and Nishizeki, 1985), and credited to its three edges;
// no hub's whole list is ever read. A last pass turns the totals into scores.
//
// The x lanes of a team share one edge's candidates; other teams take other edges.
//
// Where no list is long, nothing is prepared, and a thread merges each edge's two lists.
#include <ksweep/graph/degree_order.cuh>
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/device_steps.cuh>
#include <ksweep/graph/intersect.hpp>

#include "similarity.hpp"

namespace ksweep::graph::similarity {
namespace {

constexpr Vertex most_merged_degree = 96;

__global__ void __launch_bounds__(1024)
    score_by_merging(EdgeNumbers numbers, Measure measure, double* scores) {
  const Csr& graph = numbers.graph;
  for_each_arc(Team(1), graph, [&](Vertex a, EdgeIndex arc) {
    const Vertex b = graph.targets[arc];
    if (b < a) return;
    Vertex count = 0;
    double weight = 0;
    for_each_common(graph.neighbours(a), graph.neighbours(b), [&](Vertex common) {
      ++count;
      if (measure == Measure::adamic_adar) weight += adamic_adar_weight(graph.degree(common));
    });
    scores[numbers.ends[a] - (graph.offsets[a + 1] - arc)] =
        score(measure, measure == Measure::adamic_adar ? weight : count, graph.degree(a),
              graph.degree(b));
  });
}

// What a corner, in the oriented numbering, adds to the edge across from it.
struct Counted {
  using Total = Vertex;
  __device__ Total operator()(Vertex /*corner*/) const { return 1; }
};

struct Weighted {
  using Total = double;
  const double* weights;
  __device__ Total operator()(Vertex corner) const { return weights[corner]; }
};

// Finds the triangle u > v > w at its arc from u to v. `totals` has a zero for each arc.
template <class Weigh>
__global__ void __launch_bounds__(1024)
    credit_triangles(Csr earlier, Weigh weigh, typename Weigh::Total* totals) {
  const Team team;
  for_each_arc(team, earlier, [&](Vertex u, EdgeIndex arc) {
    const EdgeIndex first_of_u = earlier.offsets[u];
    if (arc == first_of_u) return;
    const Vertex v = earlier.targets[arc];
    const EdgeIndex first_of_v = earlier.offsets[v];
    const VertexList of_v = earlier.neighbours(v);
    typename Weigh::Total total = 0;
    for (const Vertex i : team.share(static_cast<Vertex>(arc - first_of_u))) {
      const Vertex w = earlier.targets[first_of_u + i];
      const Vertex place = of_v.below(w).size;
      if (place == of_v.size || of_v[place] != w) continue;
      total += weigh(w);
      atomicAdd(&totals[first_of_u + i], weigh(v));
      atomicAdd(&totals[first_of_v + place], weigh(u));
    }
    if (!team.any(total != 0)) return;
    total = team.sum(total);
    if (team.is_leader()) atomicAdd(&totals[arc], total);
  });
}

// What a problem's trials share; they run one at a time.
struct Oriented {
  Csr earlier;
  const Vertex* originals;  // each oriented vertex's number in the graph
  DeviceArray<double> weights;
  DeviceArray<double> totals;  // large enough for either kind

  explicit Oriented(const OrientedOnGpu& graph)
      : earlier(graph.earlier),
        originals(graph.order.vertices),
        weights(earlier.vertex_count),
        totals(earlier.arc_count) {}
};

template <class Weigh>
void score_edges(Run& run, const Oriented& oriented, EdgeNumbers numbers, Measure measure,
                 Weigh weigh, double* scores) {
  const Csr earlier = oriented.earlier;
  auto* totals = reinterpret_cast<typename Weigh::Total*>(oriented.totals.data());
  check_cuda(cudaMemsetAsync(totals, 0, earlier.arc_count * sizeof *totals, run.stream()));
  run.launch(credit_triangles<Weigh>, earlier, weigh, totals);

  const Vertex* originals = oriented.originals;
  visit_arcs(run, earlier, [=] __device__(Vertex u, EdgeIndex arc) {
    const Vertex a = originals[u];
    const Vertex b = originals[earlier.targets[arc]];
    scores[numbers(a, b)] =
        score(measure, totals[arc], numbers.graph.degree(a), numbers.graph.degree(b));
  });
}

Weighted weigh_vertices(Run& run, const Oriented& oriented, const Csr& graph) {
  double* weights = oriented.weights.data();
  const Vertex* originals = oriented.originals;
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex v) {
    weights[v] = adamic_adar_weight(graph.degree(originals[v]));
  });
  return {weights};
}

class Triangles {
 public:
  Triangles(Problem& problem, Run& run)
      : measure_(chosen_measure(run)),
        numbers_{upload_graph(run, problem.graph), run.data(problem.edge_ends)} {
    if (largest_degree(run, numbers_.graph) <= most_merged_degree) return;
    oriented_ = &run.shared<Oriented>(orient_on_gpu(run, problem.graph));
  }

  void operator()(Problem& problem, Run& run) const {
    double* scores = run.data(problem.scores);
    if (oriented_ == nullptr) {
      run.launch(score_by_merging, numbers_, measure_, scores);
    } else if (measure_ == Measure::adamic_adar) {
      const Weighted weigh = weigh_vertices(run, *oriented_, numbers_.graph);
      score_edges(run, *oriented_, numbers_, measure_, weigh, scores);
    } else {
      score_edges(run, *oriented_, numbers_, measure_, Counted{}, scores);
    }
  }

 private:
  Measure measure_;
  EdgeNumbers numbers_;
  const Oriented* oriented_ = nullptr;
};

}  // namespace

void add_triangles(Kernel<Problem>& kernel) {
  kernel.gpu<Triangles>("triangles",
                        {.help = "finds each triangle once and credits its three edges",
                         .async = true,
                         .block = {8, 32}});
}

}  // namespace ksweep::graph::similarity
