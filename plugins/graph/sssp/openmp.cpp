// Near-far search on the CPU. While the front is wide, its vertices wait in a bitmap that all
// threads read. While it is thin, each thread keeps its own part: that needs no pass over the
// bitmap, and leaves the part in one core's cache.
#include <omp.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "worker.hpp"

namespace ksweep::graph::sssp {
namespace {

constexpr double arcs_per_thread = 2048;
constexpr double weights_per_window = 8;
constexpr Vertex words_per_task = 32;

template <class Length>
class Search {
 public:
  Search(const Arrays<Length>& arrays, const Window& window)
      : arrays_(arrays),
        first_window_(window),
        shares_(arrays.graph.arc_count + arrays.graph.vertex_count > 1 << 16 ? omp_get_max_threads()
                                                                             : 1) {}

  void run(Vertex source) {
#pragma omp parallel num_threads(shares_.size())
    {
#pragma omp for nowait
      for (Word& word : arrays_.waiting) word = 0;
#pragma omp for
      for (Vertex v = 0; v < arrays_.graph.vertex_count; ++v) arrays_.lengths[v] = arrays_.far_off;
#pragma omp single
      {
        arrays_.lengths[source] = 0;
        arrays_.waiting[source / 64] = bit_of(source);
      }
      run_rounds();
    }
  }

 private:
  using Report = typename Worker<Length>::Report;

  // Where a round gets its vertices.
  enum class Supply { wide_bitmap, bitmap, dealt, kept };

  struct alignas(128) Share {
    Report reports[2];  // they take turns, so that none is written while it is read
    std::vector<Offer<Length>> collected;
  };

  std::span<Share> shares() { return std::span(shares_).first(omp_get_num_threads()); }
  Vertex word_count() const { return static_cast<Vertex>(arrays_.waiting.size()); }

  // Every thread comes to the same decisions.
  void run_rounds() {
    Worker<Length> worker(arrays_);
    Window window = first_window_;
    Supply supply = Supply::dealt;
    Length nearest = 0;
    for (unsigned turn = 0; nearest != arrays_.far_off; turn ^= 1) {
      const bool keeps = supply == Supply::dealt || supply == Supply::kept;
      worker.begin_round(window.last_due(nearest), keeps);
      take(supply, worker);
      shares_[omp_get_thread_num()].reports[turn] = worker.end_round();
#pragma omp barrier
      Report all;
      std::size_t most_kept = 0;
      for (const Share& share : shares()) {
        all.add(share.reports[turn]);
        most_kept = std::max(most_kept, share.reports[turn].kept);
      }
      nearest = all.nearest;
      window.adapt(all.load);
      supply = next_supply(all, most_kept, keeps);
      if (keeps && supply != Supply::kept) {
        worker.hand_back();
#pragma omp barrier
      }
    }
  }

  Supply next_supply(const Report& all, std::size_t most_kept, bool has_kept) {
    if (std::max(all.load.followed, all.load.waiting) > arrays_.graph.vertex_count / 8) {
      return Supply::wide_bitmap;
    }
    if (std::max<EdgeIndex>(all.kept, all.load.far) > word_count()) return Supply::bitmap;
    const bool is_even = most_kept <= 3 * all.kept / (2 * shares().size()) + 16;
    return has_kept && is_even ? Supply::kept : Supply::dealt;
  }

  void take(Supply supply, Worker<Length>& worker) {
    if (supply == Supply::kept) return worker.take_kept();
    if (supply == Supply::dealt) return deal(worker);
    // In a light round the first threads to come would claim the whole front.
    omp_set_schedule(supply == Supply::wide_bitmap ? omp_sched_dynamic : omp_sched_static, 1);
#pragma omp for schedule(runtime) nowait
    for (Vertex word = 0; word < word_count(); word += words_per_task) {
      worker.take_words(word, std::min(word + words_per_task, word_count()));
    }
  }

  // Empties the bitmap, and gives each thread an equal run of its vertices: those with near numbers
  // are often near each other.
  void deal(Worker<Length>& worker) {
    std::vector<Offer<Length>>& own = shares_[omp_get_thread_num()].collected;
    own.clear();
#pragma omp for schedule(static)
    for (Vertex word = 0; word < word_count(); ++word) {
      if (arrays_.waiting[word] == 0) continue;
      for_each_bit(word, std::exchange(arrays_.waiting[word], 0),
                   [&](Vertex v) { own.push_back({v, arrays_.lengths[v]}); });
    }
    std::size_t total = 0;
    for (const Share& share : shares()) total += share.collected.size();
    const std::size_t thread = omp_get_thread_num();
    const std::size_t first = total * thread / shares().size();
    const std::size_t end = total * (thread + 1) / shares().size();
    std::size_t before = 0;
    for (const Share& share : shares()) {
      const std::size_t from = std::max(first, before);
      const std::size_t to = std::min(end, before + share.collected.size());
      if (from < to) worker.take_list(std::span(share.collected).subspan(from - before, to - from));
      before += share.collected.size();
    }
  }

  Arrays<Length> arrays_;
  Window first_window_;
  std::vector<Share> shares_;
};

WeightSample sample_of(std::span<const Weight> weights) {
  WeightSample sample{};
  for (unsigned i = 0; i < sample.size() && !weights.empty(); ++i) {
    sample[i] = weights[sampled_arc(i, weights.size())];
  }
  return sample;
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  WeightScale scale;
  Array<std::uint32_t> narrow_weights, narrow_lengths;
  Array<Word> waiting;

  explicit Prepared(const Graph& graph) : waiting((graph.vertex_count() + 63) / 64) {
    const std::span<const Weight> weights = graph.weight_array();
    const WeightSample sample = sample_of(weights);
    const bool narrows = is_worth_narrowing(sample, graph.vertex_count());
    Array<std::uint32_t> narrowed(narrows ? weights.size() : 0);
    Weight lightest = unreached;
    unsigned fractions = 0;
#pragma omp parallel for reduction(min : lightest) \
    reduction(| : fractions) if (weights.size() > 1 << 16)
    for (EdgeIndex arc = 0; arc < weights.size(); ++arc) {
      if (weights[arc] < lightest && weights[arc] > 0) lightest = weights[arc];
      if (!narrows) continue;
      narrowed[arc] = narrow(weights[arc]);
      fractions |= narrows_exactly(weights[arc]) ? 0 : 1;
    }
    scale = scale_of(sample, lightest);
    if (!narrows || fractions != 0) return;
    narrow_weights = std::move(narrowed);
    narrow_lengths.resize(graph.vertex_count());
  }
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(view(problem.graph)),
        prepared_(run.shared<Prepared>(problem.graph)),
        window_(graph_, prepared_.scale, run.real("delta"),
                {arcs_per_thread * run.threads(), weights_per_window}) {}

  void operator()(Problem& problem, Run& /*run*/) const {
    const Weight* weights = problem.graph.weight_array().data();
    for (const Start& start : starts_) {
      Weight* distances = problem.distances.host.data() + start.offset;
      if (!prepared_.narrow_weights.empty() && search_narrow(start.source, distances)) continue;
      Search<Weight>({graph_, weights, distances, prepared_.waiting}, window_).run(start.source);
    }
  }

 private:
  // False if a distance is too long.
  bool search_narrow(Vertex source, Weight* distances) const {
    std::uint32_t* lengths = prepared_.narrow_lengths.data();
    Search<std::uint32_t>({graph_, prepared_.narrow_weights.data(), lengths, prepared_.waiting},
                          window_)
        .run(source);
    unsigned overflows = 0;
#pragma omp parallel for reduction(| : overflows) if (graph_.vertex_count > 1 << 16)
    for (Vertex v = 0; v < graph_.vertex_count; ++v) {
      distances[v] = lengths[v] == UINT32_MAX ? unreached : lengths[v];
      overflows |= lengths[v] == too_long ? 1 : 0;
    }
    return overflows == 0;
  }

  std::vector<Start> starts_;
  Csr graph_;
  Prepared& prepared_;
  Window window_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "the nearest vertices first; a thread follows up its own"});
}

}  // namespace ksweep::graph::sssp
