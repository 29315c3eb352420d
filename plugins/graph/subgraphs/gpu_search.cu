// The search goes in rounds. Once a round has no piece left to claim, each warp that is still busy
// cuts what remains of its piece into many, for the next round. So no hub keeps the GPU waiting.
#include "gpu_search.cuh"

#include <ksweep/graph/scratch.hpp>
#include <numeric>

#include "gpu_warp_probe.cuh"
#include "gpu_warp_search.cuh"

namespace ksweep::graph::subgraphs {
namespace {

__device__ Trail& own_trail() {
  extern __shared__ uint4 trails[];
  return reinterpret_cast<Trail*>(trails)[Warp().index_in_block()];
}

__global__ void __launch_bounds__(1024) search_pieces(const __grid_constant__ SearchJob job) {
  const Warp warp;
  if (warp.is_spare()) return;
  WarpSearch search(job, own_trail());
  for (std::uint64_t task = warp.index_in_grid(); task < job.piece_count;) {
    if (!search.explore(job.pieces == nullptr ? nullptr : job.pieces + task, task) ||
        search.has_found_enough())
      break;
    if (warp.is_leader()) task = warp.count_in_grid() + atomic_add(&job.progress->claimed, 1);
    task = warp.broadcast(task);
  }
  add_from_warp(warp, &job.progress->total, search.total());
}

// For a plan that lists one level.
__global__ void count_at_roots(const __grid_constant__ SearchJob job) {
  const Warp warp;
  WarpSearch search(job, own_trail());
  for (const std::size_t task : warp.grid_tasks(job.graph.vertex_count / warp_size + 1)) {
    const std::size_t v = task * warp_size + warp.lane();
    const bool is_vertex = v < job.graph.vertex_count;
    search.count_rest(is_vertex ? v : 0, is_vertex, 1);
  }
  add_from_warp(warp, &job.progress->total, search.total());
}

__global__ void probe_plans(const SearchJob* jobs, unsigned count, unsigned samples, float* costs) {
  const Warp warp;
  for (const std::size_t task : warp.grid_tasks(std::size_t{count} * samples)) {
    const float cost =
        WarpProbe(jobs[task % count], own_trail()).estimate(RandomPath(task / count, samples));
    if (warp.is_leader()) costs[task] = cost;
  }
}

// A set that is made lacks the matches until then, and no vertex is its own neighbour.
void find_matches_in_counts(SearchJob& job) {
  const Plan& plan = job.plan;
  const unsigned last = plan.listed - 1;
  for (unsigned i = 0; i < plan.counted_count; ++i) {
    const Plan::Set& set = plan.sets[plan.counted[i].set];
    job.may_hold[i] = all_below(last) & ~set.wanted;
    const unsigned read = set.level < last ? plan.counted[i].set : set.parent;
    if (set.wanted != only(last) && read >= most_vertices)
      job.may_hold[i] &= ~all_below(plan.sets[read].level + 1);
  }
}

// The sets that can end the count come first, and among them those that are likely to be small.
void order_counts(SearchJob& job) {
  const Plan& plan = job.plan;
  const Plan::Term& product = plan.terms[0];
  const auto is_vital = [&](unsigned i) {
    return std::count(product.factors, product.factors + product.factor_count, i) != 0;
  };
  const auto merit = [&](unsigned i) {
    const Plan::Set& set = plan.sets[plan.counted[i].set];
    return std::tuple(is_vital(i), set.level + 1 < plan.listed, size_of(set.wanted), set.wanted);
  };
  unsigned* end = job.count_order + plan.counted_count;
  std::iota(job.count_order, end, 0);
  std::stable_sort(job.count_order, end,
                   [&](unsigned a, unsigned b) { return merit(a) > merit(b); });
  job.vital_count = std::count_if(job.count_order, end, is_vital);
}

// The common neighbours of an edge's ends are counted once, before the search.
void find_counts_on_edges(SearchJob& job) {
  const Plan& plan = job.plan;
  const unsigned last = plan.listed - 1;
  for (unsigned i = 0; i < plan.counted_count; ++i) {
    const Plan::Set& set = plan.sets[plan.counted[i].set];
    if (set.level == last && set.parent < last && set.keeps && plan.counted[i].bounds == 0 &&
        holds(plan.levels[last].adjacent, set.parent)) {
      job.on_edges |= only(i);
    }
  }
}

// Sizes are remembered where the candidates too stay within one list, so that they come again.
void place_memos(SearchJob& job) {
  const Plan& plan = job.plan;
  for (unsigned i = 0; i < plan.counted_count; ++i) {
    const Plan::Set& set = plan.sets[plan.counted[i].set];
    const bool has_memo = set.level + 1 == plan.listed && !holds(job.on_edges, i) &&
                          (plan.levels[set.level].adjacent & all_below(set.stable_level + 1)) != 0;
    job.memo_tables[i] = has_memo ? static_cast<int>(job.warp_memos / memo_slots) : -1;
    if (has_memo) job.warp_memos += memo_slots;
  }
}

void place_sets(SearchJob& job, Vertex longest_list, Vertex most_shared) {
  const Plan& plan = job.plan;
  for (unsigned s = most_vertices; s < plan.set_count; ++s) {
    if (plan.sets[s].level + 1 == plan.listed) continue;
    const std::size_t room = size_of(plan.sets[s].wanted) == 1 ? longest_list : most_shared;
    job.set_starts[s] = job.warp_words;
    job.warp_words += (room + 31) / 32 * 32;
  }
}

// In WarpProbe's unit.
std::vector<double> estimate_costs(Run& run, std::vector<SearchJob> jobs, unsigned samples) {
  constexpr unsigned warps = 8;
  const std::size_t words = std::ranges::max(jobs, {}, &SearchJob::warp_words).warp_words;
  Launch launch{.block = warps * warp_size, .shared_bytes = warps * sizeof(Trail)};
  launch.grid = blocks_within_memory(run.resident_blocks(probe_plans, launch),
                                     warps * words * sizeof(Vertex));
  const DeviceArray<Vertex> memory(launch.grid.volume() * warps * words);
  for (SearchJob& job : jobs) {
    job.memory = memory.data();
    job.warp_words = words;
  }
  const auto count = static_cast<unsigned>(jobs.size());
  const DeviceArray<float> costs(std::size_t{count} * samples);
  run.launch(launch, probe_plans, run.upload(jobs), count, samples, costs);
  // Summed in a fixed order, so that a graph always gets the same plan.
  const auto sums = tabulate<double>(
      run, count * std::size_t{warp_size}, [=, cost = costs.data()] __device__(unsigned i) {
        double sum = 0;
        for (unsigned task = i; task < count * samples; task += count * warp_size)
          sum += cost[task];
        return sum;
      });
  std::vector<double> totals(sums.size());
  run.copy(totals.data(), sums.data(), totals.size());
  for (std::size_t i = count; i < totals.size(); ++i) totals[i % count] += totals[i];
  totals.resize(count);
  for (double& total : totals) total /= samples;
  return totals;
}

// A few paths tell good plans from bad. More are followed if that is little beside the search.
std::size_t cheapest_of(Run& run, const std::vector<SearchJob>& jobs) {
  if (jobs.size() == 1) return 0;
  constexpr unsigned few = 256, many = 4096;
  constexpr double path_cost = 1000;
  std::vector<double> costs = estimate_costs(run, jobs, few);
  if (std::ranges::min(costs) * run.reuse() > 16 * path_cost * many * jobs.size())
    costs = estimate_costs(run, jobs, many);
  return std::ranges::min_element(costs) - costs.begin();
}

}  // namespace

BitRows make_bit_rows(Run& run, const Csr& graph, DeviceArray<std::uint32_t>& memory) {
  const std::size_t row_words = graph.vertex_count / 32 + 1;
  const std::size_t most_words = std::min<std::size_t>(graph.arc_count * 128, 1 << 28);
  const auto count =
      static_cast<Vertex>(std::min<std::size_t>(graph.vertex_count, most_words / row_words));
  memory = DeviceArray<std::uint32_t>(count * row_words);
  run.zero(memory);
  visit_arcs(run, graph, [=, words = memory.data()] __device__(Vertex v, EdgeIndex arc) {
    const Vertex other = graph.targets[arc];
    if (v < count) atomicOr(words + v * row_words + other / 32, 1U << other % 32);
  });
  return {memory.data(), count, static_cast<Vertex>(row_words)};
}

GpuSearch::GpuSearch(Run& run, const std::vector<Plan>& plans, const GpuScene& scene) {
  const Csr& graph = scene;
  job_.graph = graph;
  job_.earlier = scene.earlier;
  job_.rows = make_bit_rows(run, graph, rows_);
  job_.progress = progress_.data();
  // What two lists share fits in one that is not the first vertex's.
  const Vertex longest = largest_degree(run, graph);
  const Vertex second =
      largest_degree(run, {graph.offsets + 1, graph.targets, graph.vertex_count - 1});
  std::vector<SearchJob> jobs(plans.size(), job_);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    jobs[i].plan = plans[i];
    order_counts(jobs[i]);
    find_matches_in_counts(jobs[i]);
    find_counts_on_edges(jobs[i]);
    place_memos(jobs[i]);
    place_sets(jobs[i], longest, second);
  }
  job_ = jobs[cheapest_of(run, jobs)];
  if (job_.on_edges != 0) triangles_ = count_edge_triangles(scene);
  job_.triangles = triangles_.data();

  const unsigned warps = warps_per_block(run);
  launch_ = with_whole_warp(run, warps * sizeof(Trail));
  launch_.grid = grid_within_memory(
      run, run.resident_blocks(search_pieces, launch_),
      warps * (job_.warp_words * sizeof(Vertex) + job_.warp_memos * sizeof(Memo)));
}

Tally GpuSearch::search(Run& run, const Finds& finds) const {
  SearchJob job = job_;
  job.finds = finds;
  if (job.plan.listed == 1) {
    run.zero(progress_);
    run.launch({.block = 8 * warp_size, .shared_bytes = 8 * sizeof(Trail)}, count_at_roots, job);
    return read_element(run, job.progress).total;
  }
  const std::size_t warps = launch_.grid.volume() * warps_per_block(run);
  const std::size_t most_pieces = warps * (job.plan.listed - 1) * pieces_per_level;
  const DeviceArray<Vertex> memory(warps * job.warp_words);
  const DeviceArray<Piece> pieces(2 * most_pieces);
  const DeviceArray<Memo> memos(warps * job.warp_memos);
  run.zero(memos);
  job.memos = memos.data();
  job.memory = memory.data();
  job.piece_count = job.graph.vertex_count;
  Tally total = 0;
  for (unsigned turn = 0; job.piece_count != 0 && total < largest_tally; turn ^= 1) {
    job.handed_on = pieces.data() + turn * most_pieces;
    run.zero(progress_);
    run.launch(launch_, search_pieces, job);
    const Progress progress = read_element(run, job.progress);
    total += progress.total;
    job.first_stamp += std::uint64_t{1} << 44;
    job.pieces = job.handed_on;
    job.piece_count = progress.handed_on;
  }
  return total;
}

Tally GpuSearch::count(Run& run) const { return search(run, {}) / job_.plan.repeats; }

void GpuSearch::find(Run& run, const Finds& finds) const {
  search(run, finds);
  visit_indices(run, 1, [=] __device__(std::size_t) {
    if (*finds.count > finds.wanted) *finds.count = finds.wanted;
  });
}

}  // namespace ksweep::graph::subgraphs
