// Each vertex pulls the shares of its in-neighbours, from lists that are binned by length (see
// binned_lists.cuh). Scattered reads are what costs, so each block keeps the shares of the first
// vertices in shared memory: in a skewed graph, half of all arcs come from those.
//
// The x lanes of a team share a piece of a list, and other teams take other pieces. For the bins
// of short lists, a team splits into narrower ones. Where binning would not pay, see direct.cuh.
#include <algorithm>
#include <optional>

#include "binned_lists.cuh"
#include "direct.cuh"
#include "power.cuh"

namespace ksweep::graph::pagerank {
namespace {

// The lists stream through the caches without evicting the shares. Clang declares these hints only
// when it compiles for the device.
#ifdef __CUDA_ARCH__
__device__ Vertex read_once(const Vertex* source) { return __ldcs(source); }
template <class Share>
__device__ Share read_cached(const Share* share) {
  return __ldca(share);
}
#else
[[maybe_unused]] __device__ Vertex read_once(const Vertex* source) { return *source; }
template <class Share>
__device__ Share read_cached(const Share* share) {
  return *share;
}
#endif

template <class Share>
struct BinnedArcs {
  Csr pieces;
  const Vertex *places, *out_degrees;
  const std::uint64_t* first_pieces;
  Vertex hub_count, added_pieces, hot_count;
  Vertex bin_ends[bin_count];
  Share* sums;  // of each piece

  __device__ Vertex place(Vertex v) const { return places[v]; }
  __device__ Vertex out_degree(Vertex v) const { return out_degrees[v]; }

  __device__ double gathered(Vertex v) const {
    if (v >= hub_count) return v + added_pieces < bin_ends[0] ? sums[v + added_pieces] : 0;
    double sum = 0;
    const Vertex end = first_pieces[v + 1];
#pragma unroll 8
    for (Vertex piece = first_pieces[v]; piece < end; ++piece) sum += sums[piece];
    return sum;
  }

  __device__ static void begin() {}

  __device__ void gather(const Share* shares) const {
    extern __shared__ double shared_memory[];
    auto* hot = reinterpret_cast<Share*>(shared_memory);
#pragma unroll 8
    for (const Vertex v : block_stride(hot_count)) hot[v] = shares[v];
    __syncthreads();
    Vertex begin = 0;
    Vertex busy_warps = 0;
#pragma unroll 1
    for (unsigned bin = bin_count; bin-- > 0; begin = bin_ends[bin]) {
      if (begin == bin_ends[bin]) continue;
      gather_bin(Team(min(1U << bin, blockDim.x)), begin, bin_ends[bin], busy_warps, hot, shares);
    }
  }

 private:
  struct Piece {
    const Vertex* sources;
    Vertex length;
  };

  __device__ Piece piece_or_none(Vertex piece, Vertex end) const {
    if (piece >= end) return {};
    return {pieces.targets + pieces.offsets[piece], pieces.degree(piece)};
  }

  // Neighbouring warps' worth of pieces go to different blocks, and each bin starts with the warp
  // after the last bin's last, so that even a small graph is spread over the whole GPU.
  __device__ void gather_bin(const Team& team, Vertex begin, Vertex end, Vertex& busy_warps,
                             const Share* hot, const Share* shares) const {
    const Vertex team_count = team.count_in_grid();
    const Vertex in_warp = 32 / team.size();
    const Vertex before_warp = thread_in_block() / 32 * in_warp;
    const Vertex in_this_warp = min(in_warp, team.count_in_block() - before_warp);
    const Vertex own = before_warp * blocks_per_grid() + block_in_grid() * in_this_warp +
                       (team.index_in_block() - before_warp);
    const Vertex first = min(busy_warps * in_warp, team_count);
    busy_warps += (std::uint64_t{end - begin} * team.size() + 31) / 32;
    if (team.is_spare()) return;

    Vertex piece = begin + (own < first ? own + team_count : own) - first;
    for (Piece next = piece_or_none(piece, end); piece < end; piece += team_count) {
      const Piece current = next;
      next = piece_or_none(piece + team_count, end);
      double sum = 0;
      for (Vertex arc = team.lane(); arc < current.length; arc += batch * team.size()) {
        sum += sum_batch(current, arc, team.size(), hot, shares);
      }
      sum = team.sum(sum);
      if (team.is_leader()) sums[piece] = static_cast<Share>(sum);
    }
  }

  // All the reads start before any is used, so that their trips to memory overlap.
  __device__ Share sum_batch(Piece piece, Vertex first, unsigned stride, const Share* hot,
                             const Share* shares) const {
    constexpr Vertex none = ~Vertex{0};
    Vertex sources[batch];
    Share values[batch];
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      const Vertex arc = first + i * stride;
      sources[i] = arc < piece.length ? read_once(piece.sources + arc) : none;
    }
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      const Vertex from = sources[i];
      values[i] = 0;
      if (from < hot_count) values[i] = hot[from];
      if (from >= hot_count && from != none) values[i] = read_cached(shares + from);
    }
    return sum_in_pairs(values);
  }
};

// Trials run one at a time, so they can share their memory.
struct Sums {
  DeviceArray<double> values;
  explicit Sums(const BinnedLists& lists) : values(lists.bin_ends[0]) {}
};

// A multiprocessor's blocks divide `hot_percent` of its shared memory; the rest is L1 cache.
std::size_t hot_bytes(const Run& run, unsigned resident_blocks) {
  constexpr std::size_t taken = 2048;  // by CUDA and by block_sum
  const std::size_t in_all = run.attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) *
                             run.size("hot_percent") / 100 *
                             run.attribute(cudaDevAttrMultiProcessorCount);
  return std::max(in_all / resident_blocks, taken) - taken;
}

class Binned {
 public:
  Binned(Problem& problem, Run& run)
      : rule_(run, problem.graph),
        lists_(run.shared<BinnedLists>(run, upload_graph(run, problem.graph),
                                       problem.graph.is_directed())),
        sums_(run.shared<Sums>(lists_)),
        memory_(run.shared<IterationMemory>(rule_.vertex_count)),
        launch_(rule_.allows_floats() ? plan<float>(run) : plan<double>(run)) {}

  void operator()(Problem& problem, Run& run) const {
    if (rule_.allows_floats()) {
      launch<float>(problem, run);
    } else {
      launch<double>(problem, run);
    }
  }

 private:
  template <class Share>
  Launch plan(Run& run) const {
    const unsigned resident = run.resident_blocks(iterate<Share, BinnedArcs<Share>>);
    const Vertex hot_count =
        std::min<std::size_t>(hot_bytes(run, resident) / sizeof(Share), rule_.vertex_count);
    // The copies must spare a good part of the scattered reads, and more than they cost.
    const EdgeIndex spared = lists_.arcs_from_first(run, hot_count);
    const bool pays =
        spared > lists_.pieces.targets.size() / 8 && spared > EdgeIndex{hot_count} * resident / 4;
    return {.shared_bytes = pays ? hot_count * sizeof(Share) : 0, .cooperative = true};
  }

  template <class Share>
  void launch(Problem& problem, Run& run) const {
    const Csr pieces = lists_.pieces.view();
    BinnedArcs<Share> arcs{.pieces = pieces,
                           .places = lists_.places.data(),
                           .out_degrees = lists_.out_degrees.data(),
                           .first_pieces = lists_.first_pieces.data(),
                           .hub_count = lists_.hub_count,
                           .added_pieces = pieces.vertex_count - rule_.vertex_count,
                           .hot_count = static_cast<Vertex>(launch_.shared_bytes / sizeof(Share)),
                           .sums = reinterpret_cast<Share*>(sums_.values.data())};
    std::ranges::copy(lists_.bin_ends, arcs.bin_ends);
    run.launch(launch_, iterate<Share, BinnedArcs<Share>>,
               memory_.start<Share>(rule_, problem, run), arcs);
  }

  Rule rule_;
  const BinnedLists& lists_;
  const Sums& sums_;
  const IterationMemory& memory_;
  Launch launch_;
};

// Binning costs a few runs. It gains only if the shares are too many for the L1 caches, and many
// arcs come from hubs that are far away: in a web crawl, numbering anew would part close vertices.
bool repays_binning(const Csr& on_host, std::uint64_t reuse) {
  constexpr unsigned sample = 64;
  constexpr Vertex close = 1 << 14;
  if (reuse < 4 || on_host.vertex_count < 16 * close || on_host.arc_count == 0) return false;
  unsigned from_far_hubs = 0;
  for (unsigned i = 0; i < sample; ++i) {
    const EdgeIndex arc = random_bits(0, i) % on_host.arc_count;
    const Vertex source = on_host.source(arc);
    const Vertex target = on_host.targets[arc];
    const bool is_hub = on_host.degree(source) > 8 * on_host.arc_count / on_host.vertex_count;
    from_far_hubs += is_hub && std::max(source, target) - std::min(source, target) > close ? 1 : 0;
  }
  return from_far_hubs > sample / 3;
}

class BinnedIfWorthIt {
 public:
  BinnedIfWorthIt(Problem& problem, Run& run) {
    const std::string bins = run.text("bins");
    if (bins == "auto" ? repays_binning(view(problem.graph), run.reuse()) : bins == "always") {
      binned_.emplace(problem, run);
    } else {
      direct_.emplace(problem, run);
    }
  }

  void operator()(Problem& problem, Run& run) const {
    if (binned_) (*binned_)(problem, run);
    if (direct_) (*direct_)(problem, run);
  }

 private:
  std::optional<Binned> binned_;
  std::optional<direct::Direct> direct_;
};

}  // namespace

void add_binned(Kernel<Problem>& kernel) {
  kernel.param("bins", "auto",
               {.help = "whether to renumber and bin the lists; auto does if `reuse` repays it",
                .scope = Scope::speed,
                .choices = {"auto", "always", "never"},
                .variants = {"binned"}});
  kernel.param("hot_percent", 71,
               {.help = "how much of shared memory may hold the most read shares",
                .scope = Scope::speed,
                .min = 0,
                .max = 100,
                .variants = {"binned"}});

  kernel.gpu<BinnedIfWorthIt>("binned",
                              {.help = "lists binned by length; hubs' shares in shared memory",
                               .async = true,
                               .block = {32, 32}});
}

}  // namespace ksweep::graph::pagerank
