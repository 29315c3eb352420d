// Near-far search (see window.hpp). The waiting vertices are a bitmap, so none waits twice. A
// thread with few near ones follows them up by itself (bucket fusion: Zhang et al., 2020).
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <ksweep/graph/bit_matrix.hpp>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "sssp.hpp"
#include "window.hpp"

namespace ksweep::graph::sssp {
namespace {

constexpr double arcs_per_thread = 8192;
constexpr double weights_per_window = 8;
constexpr EdgeIndex most_arcs_alone = 16384;  // in one step of a thread that runs on
// After so many the round ends, so that a window that has grown too wide can narrow.
constexpr EdgeIndex most_arcs_in_run = 8 * most_arcs_alone;
constexpr Vertex words_per_task = 32;

// Length is std::uint32_t or Weight.
template <class Length>
struct Arrays {
  static constexpr Length far_off = std::is_same_v<Length, Weight> ? unreached : UINT32_MAX;
  Csr graph;
  const Length* weights;
  Length* lengths;
  std::span<Word> waiting;
};

template <class T>
T peek(T& shared) {
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
}

void prefetch_two_lines(const void* first) {
  __builtin_prefetch(first);
  __builtin_prefetch(static_cast<const char*>(first) + 64);
}

// One thread's part of a round. A vertex's bit is cleared before its length is read, and its length
// lowered before its bit is read; in one order for all threads, that loses no update.
template <class Length>
class Worker {
 public:
  Length nearest = Arrays<Length>::far_off;  // of the vertices that it left waiting
  Window::Load load;

  Worker(const Arrays<Length>& arrays, Length last_due) : arrays_(arrays), last_due_(last_due) {}

  void take_words(Vertex first) {
    const Vertex end = std::min<std::size_t>(first + words_per_task, arrays_.waiting.size());
    for (Vertex word = first; word < end; ++word) {
      if (const Word bits = peek(arrays_.waiting[word])) take_due(word, bits);
    }
    follow_step();
  }

  void run_on() {
    make_offers();
    EdgeIndex arcs = 0;
    while (!near_.empty() && near_arcs_ <= most_arcs_alone && arcs < most_arcs_in_run) {
      arcs += near_arcs_;
      step_.swap(near_);
      near_arcs_ = 0;
      follow_step();
      make_offers();
    }
    for (const Offer& near : near_) leave_waiting(near);
    load.waiting += near_arcs_;
  }

 private:
  struct Offer {
    Vertex vertex;
    Length length;
  };
  static constexpr Vertex batch = 256;

  Length length_of(Vertex v) const { return std::atomic_ref(arrays_.lengths[v]).load(); }

  // With the cache line after it, where a mesh keeps the lists that are due next.
  void prefetch_list(Vertex v) const {
    const EdgeIndex arc = arrays_.graph.offsets[v];
    prefetch_two_lines(arrays_.graph.targets + arc);
    prefetch_two_lines(arrays_.weights + arc);
  }

  void take_due(Vertex word, Word bits) {
    Word due = 0;
    for (; bits != 0; bits &= bits - 1) {
      const Vertex v = word * 64 + std::countr_zero(bits);
      const Length length = peek(arrays_.lengths[v]);
      due |= length <= last_due_ ? bit_of(v) : 0;
      load.far += length <= last_due_ ? 0 : 1;
      nearest = std::min(nearest, length <= last_due_ ? nearest : length);
    }
    if (due == 0) return;
    std::atomic_ref(arrays_.waiting[word]).fetch_and(~due);
    for (; due != 0; due &= due - 1) {
      const Vertex v = word * 64 + std::countr_zero(due);
      __builtin_prefetch(arrays_.graph.offsets + v);
      step_.push_back({v, length_of(v)});
    }
  }

  void follow_step() {
    constexpr std::size_t ahead = 8;
    for (std::size_t i = 0; i < step_.size() + ahead; ++i) {
      if (i < step_.size()) prefetch_list(step_[i].vertex);
      // Whoever has lowered a length since then answers for that vertex.
      if (i >= ahead && length_of(step_[i - ahead].vertex) == step_[i - ahead].length) {
        follow(step_[i - ahead]);
      }
    }
    step_.clear();
  }

  void follow(Offer from) {
    const VertexList list = arrays_.graph.neighbours(from.vertex);
    const Length* weights = arrays_.weights + arrays_.graph.offsets[from.vertex];
    load.followed += list.size;
    for (Vertex i = 0; i < list.size;) {
      const Vertex count = std::min(batch, list.size - i);
      Offer* next = offers_.data() + offer_count_;
      for (const Vertex end = i + count; i < end; ++i) {
        *next++ = {list[i], add_weight(from.length, weights[i])};
      }
      offer_count_ += count;
      if (offer_count_ >= batch) make_offers();
    }
  }

  // A batch is sifted without branches, so that its cache misses overlap.
  void make_offers() {
    Length* lengths = arrays_.lengths;
    const std::span offers(offers_.data(), std::exchange(offer_count_, 0));
    for (const Offer& offer : offers) __builtin_prefetch(lengths + offer.vertex);
    std::size_t kept = 0;
    for (const Offer offer : offers) {
      offers[kept] = offer;
      kept += offer.length < peek(lengths[offer.vertex]) ? 1 : 0;
    }
    for (const Offer& offer : offers.first(kept)) {
      __builtin_prefetch(lengths + offer.vertex, 1);
      __builtin_prefetch(&arrays_.waiting[offer.vertex / 64]);
      __builtin_prefetch(arrays_.graph.offsets + offer.vertex);
    }
    for (const Offer& offer : offers.first(kept)) {
      const std::atomic_ref length(lengths[offer.vertex]);
      for (Length old = length.load(std::memory_order_relaxed); offer.length < old;) {
        if (!length.compare_exchange_weak(old, offer.length)) continue;
        pass_on(offer);
        break;
      }
    }
  }

  void pass_on(Offer taken) {
    if (taken.length > last_due_) return leave_waiting(taken);
    near_arcs_ += arrays_.graph.degree(taken.vertex);
    if (near_arcs_ > most_arcs_alone) return leave_waiting(taken);
    near_.push_back(taken);
    prefetch_list(taken.vertex);
  }

  void leave_waiting(Offer taken) {
    const std::atomic_ref word(arrays_.waiting[taken.vertex / 64]);
    if ((word.load() & bit_of(taken.vertex)) == 0) word.fetch_or(bit_of(taken.vertex));
    nearest = std::min(nearest, taken.length);
  }

  Arrays<Length> arrays_;
  Length last_due_;
  std::vector<Offer> step_, near_;
  EdgeIndex near_arcs_ = 0;
  std::array<Offer, 2 * batch> offers_;
  Vertex offer_count_ = 0;
};

template <class Length>
void search(const Arrays<Length>& arrays, Window window, Vertex source) {
  const bool is_large = arrays.graph.arc_count + arrays.graph.vertex_count > 1 << 16;
#pragma omp parallel for if (is_large)
  for (Vertex v = 0; v < arrays.graph.vertex_count; ++v) arrays.lengths[v] = arrays.far_off;
  std::ranges::fill(arrays.waiting, 0);
  arrays.lengths[source] = 0;
  arrays.waiting[source / 64] = bit_of(source);

  bool is_heavy = false;
  for (Length nearest = 0; nearest != arrays.far_off;) {
    const Length last_due = window.last_due(std::exchange(nearest, arrays.far_off));
    EdgeIndex followed = 0;
    EdgeIndex waiting = 0;
    EdgeIndex far = 0;
#pragma omp parallel reduction(min : nearest) reduction(+ : followed, waiting, far) if (is_large)
    {
      Worker worker(arrays, last_due);
      // In a light round the first threads to come would claim the whole front.
      omp_set_schedule(is_heavy ? omp_sched_dynamic : omp_sched_static, 1);
#pragma omp for schedule(runtime) nowait
      for (Vertex word = 0; word < arrays.waiting.size(); word += words_per_task) {
        worker.take_words(word);
      }
      worker.run_on();
      nearest = worker.nearest;
      followed = worker.load.followed;
      waiting = worker.load.waiting;
      far = worker.load.far;
    }
    window.adapt({followed, waiting, far});
    is_heavy = std::max(followed, waiting) > arrays.graph.vertex_count / 8;
  }
}

WeightSample sample_of(std::span<const Weight> weights) {
  WeightSample sample{};
  for (unsigned i = 0; i < sample.size() && !weights.empty(); ++i) {
    sample[i] = weights[sampled_arc(i, weights.size())];
  }
  return sample;
}

// Empty if a weight is not whole.
Array<std::uint32_t> narrowed(std::span<const Weight> weights) {
  Array<std::uint32_t> narrow_weights(weights.size());
  unsigned fractions = 0;
#pragma omp parallel for reduction(| : fractions) if (weights.size() > 1 << 16)
  for (EdgeIndex arc = 0; arc < weights.size(); ++arc) {
    narrow_weights[arc] = narrow(weights[arc]);
    fractions |= narrows_exactly(weights[arc]) ? 0 : 1;
  }
  if (fractions != 0) return {};
  return narrow_weights;
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  WeightScale scale;
  Array<std::uint32_t> narrow_weights, narrow_lengths;
  Array<Word> waiting;

  explicit Prepared(const Graph& graph)
      : scale(sample_of(graph.weight_array()), graph.vertex_count()),
        waiting((graph.vertex_count() + 63) / 64) {
    if (scale.may_narrow) narrow_weights = narrowed(graph.weight_array());
    if (!narrow_weights.empty()) narrow_lengths.resize(graph.vertex_count());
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
      search<Weight>({graph_, weights, distances, prepared_.waiting}, window_, start.source);
    }
  }

 private:
  // False if a distance is too long.
  bool search_narrow(Vertex source, Weight* distances) const {
    std::uint32_t* lengths = prepared_.narrow_lengths.data();
    search<std::uint32_t>({graph_, prepared_.narrow_weights.data(), lengths, prepared_.waiting},
                          window_, source);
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
