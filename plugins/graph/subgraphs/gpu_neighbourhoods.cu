// Many vertices' neighbourhoods, side by side as one graph. It has a vertex for each of their arcs,
// and a pattern's count in it is the sum of those in its parts.
#include "gpu_passes.hpp"
#include "gpu_warps.cuh"

namespace ksweep::graph::subgraphs {
namespace {

// Unless one neighbourhood alone has more.
constexpr std::uint64_t most_arcs_at_once = 1 << 27;
constexpr std::uint64_t most_vertices_at_once = 1 << 25;

// The arcs of some consecutive centres.
struct Batch {
  Vertex end_centre = 0;
  EdgeIndex first_arc = 0, end_arc = 0;
  std::uint64_t inner_arcs = 0;
};

// `starts` holds the triangles on all arcs before each.
__global__ void choose_batch(Csr graph, const std::uint64_t* starts, Vertex first, Batch* batch) {
  const EdgeIndex first_arc = graph.offsets[first];
  Vertex end = first + 1;
  for (Vertex step = 1U << 31; step > 0; step /= 2) {
    if (step > graph.vertex_count - end) continue;
    const EdgeIndex end_arc = graph.offsets[end + step];
    if (end_arc - first_arc <= most_vertices_at_once &&
        starts[end_arc] - starts[first_arc] <= most_arcs_at_once) {
      end += step;
    }
  }
  *batch = {end, first_arc, graph.offsets[end], starts[graph.offsets[end]] - starts[first_arc]};
}

__global__ void __launch_bounds__(1024)
    fill_lists(Csr graph, Batch batch, const EdgeIndex* offsets, Vertex* targets, Part* parts) {
  const Warp warp;
  for (const std::size_t v : warp.grid_tasks(batch.end_arc - batch.first_arc)) {
    const EdgeIndex arc = batch.first_arc + v;
    const Vertex centre = graph.source(arc);
    if (warp.is_leader())
      parts[v] = {static_cast<Vertex>(graph.offsets[centre] - batch.first_arc),
                  graph.degree(centre)};
    EdgeIndex filled = offsets[v];
    if (filled == offsets[v + 1]) continue;
    for_each_common_arc(warp, graph, centre, graph.targets[arc],
                        [&](bool is_common, EdgeIndex of_centre, EdgeIndex) {
                          const unsigned votes = warp.ballot(is_common);
                          if (is_common)
                            targets[filled + warp.rank(votes)] = of_centre - batch.first_arc;
                          filled += __popc(votes);
                        });
  }
}

DeviceArray<std::uint64_t> triangles_before_arcs(const GpuScene& scene) {
  const EdgeTriangles triangles = count_edge_triangles(scene);
  DeviceArray<std::uint64_t> starts(scene.arc_count + 1);
  scene.run->zero(starts);
  visit_arcs(*scene.run, scene,
             [=, counts = triangles.data(), sizes = starts.data()] __device__(
                 Vertex v, EdgeIndex arc) { sizes[arc] = counts[scene.edge_of(v, arc)]; });
  exclusive_sum(*scene.run, starts);
  return starts;
}

Sums sum_over_batch(const GpuScene& scene, const std::uint64_t* starts, const Batch& batch,
                    Vertex largest_part, const std::function<Sums(const GpuScene&)>& term) {
  Run& run = *scene.run;
  const auto count = static_cast<Vertex>(batch.end_arc - batch.first_arc);
  const std::uint64_t* own = starts + batch.first_arc;
  const auto offsets = tabulate<EdgeIndex>(run, count + std::size_t{1},
                                           [=] __device__(Vertex v) { return own[v] - own[0]; });
  const DeviceArray<Vertex> targets(batch.inner_arcs);
  const DeviceArray<Part> parts(count);
  run.launch(with_whole_warp(run), fill_lists, Csr(scene), batch, offsets, targets, parts);
  const Csr whole{offsets.data(), targets.data(), count, batch.inner_arcs};

  const Offsets halves = offsets_from_sizes(
      run, count, [=] __device__(Vertex v) { return whole.neighbours(v).below(v).size; });
  const auto earlier = tabulate_pieces<Vertex>(
      run, halves, [=] __device__(Vertex v, Vertex i) { return whole.neighbours(v)[i]; });
  return term({whole,
               {halves.starts.data(), earlier.data(), count, halves.total},
               parts.data(),
               std::min(largest_part, count),
               &run});
}

}  // namespace

Sums sum_over_neighbourhoods(const GpuScene& scene, unsigned least_edges,
                             const std::function<Sums(const GpuScene&)>& term) {
  Run& run = *scene.run;
  const DeviceArray<std::uint64_t> starts = triangles_before_arcs(scene);
  const Vertex largest_part = largest_degree(run, scene);
  const DeviceArray<Batch> chosen(1);
  Sums sums;
  for (Batch batch; batch.end_centre < scene.vertex_count;) {
    run.launch({.grid = 1, .block = 1}, choose_batch, Csr(scene), starts, batch.end_centre, chosen);
    batch = read_element(run, chosen.data());
    if (batch.inner_arcs >= std::max(2 * least_edges, 1U))
      sums += sum_over_batch(scene, starts.data(), batch, largest_part, term);
  }
  return sums;
}

}  // namespace ksweep::graph::subgraphs
