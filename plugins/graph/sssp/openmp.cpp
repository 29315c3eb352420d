// Near-far search (see window.hpp). The waiting vertices are a bitmap, so none waits twice. A
// thread with few near ones follows them up by itself (bucket fusion: Zhang et al., 2020).
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <type_traits>
#include <vector>

#include "window.hpp"

namespace ksweep::graph::sssp {
namespace {

using Word = std::uint64_t;
constexpr double arcs_per_thread = 65536;
constexpr double weights_per_window = 8;
constexpr EdgeIndex most_arcs_alone = 16384;  // in one step of a thread that runs on
constexpr Vertex words_per_task = 32;

Word bit_of(Vertex v) { return Word{1} << v % 64; }

// Length is std::uint32_t or Weight.
template <class Length>
struct Arrays {
  static constexpr Length far_off = std::is_same_v<Length, Weight> ? unreached : UINT32_MAX;
  Csr graph;
  const Length* weights;
  Length* lengths;
  std::span<Word> waiting;
};

// One thread's part of a round. A vertex's bit is cleared before its length is read, and its length
// lowered before its bit is read; in one order for all threads, that loses no update.
template <class Length>
class Worker {
 public:
  Length nearest = Arrays<Length>::far_off;  // of the vertices that it left waiting
  EdgeIndex followed_arcs = 0, waiting_arcs = 0;

  Worker(const Arrays<Length>& arrays, Length last_due) : arrays_(arrays), last_due_(last_due) {}

  void take_words(Vertex first) {
    const Vertex end = std::min<std::size_t>(first + words_per_task, arrays_.waiting.size());
    for (Vertex word = first; word < end; ++word) {
      if (const Word bits = std::atomic_ref(arrays_.waiting[word]).load()) take_due(word, bits);
    }
    follow_step();
  }

  void run_on() {
    while (!near_.empty() && near_arcs_ <= most_arcs_alone) {
      step_.swap(near_);
      near_arcs_ = 0;
      follow_step();
    }
    for (const Near& near : near_) leave_waiting(near.vertex, near.length);
    waiting_arcs += near_arcs_;
  }

 private:
  struct Near {
    Vertex vertex;
    Length length;
  };

  Length length_of(Vertex v) const { return std::atomic_ref(arrays_.lengths[v]).load(); }

  void take_due(Vertex word, Word bits) {
    Word due = 0;
    for (; bits != 0; bits &= bits - 1) {
      const Vertex v = word * 64 + std::countr_zero(bits);
      const Length length = length_of(v);
      due |= length <= last_due_ ? bit_of(v) : 0;
      nearest = std::min(nearest, length <= last_due_ ? nearest : length);
    }
    if (due != 0) std::atomic_ref(arrays_.waiting[word]).fetch_and(~due);
    for (; due != 0; due &= due - 1) {
      const Vertex v = word * 64 + std::countr_zero(due);
      add(step_, v, length_of(v));
    }
  }

  void add(std::vector<Near>& list, Vertex v, Length length) const {
    __builtin_prefetch(arrays_.graph.targets + arrays_.graph.offsets[v]);
    __builtin_prefetch(arrays_.weights + arrays_.graph.offsets[v]);
    list.push_back({v, length});
  }

  // Whoever has lowered a length since then answers for that vertex.
  void follow_step() {
    for (const Near& near : step_) {
      if (length_of(near.vertex) == near.length) follow(near.vertex, near.length);
    }
    step_.clear();
  }

  void follow(Vertex v, Length from) {
    constexpr Vertex ahead = 16;
    const VertexList list = arrays_.graph.neighbours(v);
    const Length* weights = arrays_.weights + arrays_.graph.offsets[v];
    Length* lengths = arrays_.lengths;
    followed_arcs += list.size;
    for (Vertex i = 0; i < list.size; ++i) {
      if (i + ahead < list.size) __builtin_prefetch(lengths + list[i + ahead]);
      const Length offer = from + weights[i];
      const std::atomic_ref length(lengths[list[i]]);
      for (Length old = length.load(std::memory_order_relaxed); offer < old;) {
        if (!length.compare_exchange_weak(old, offer)) continue;
        pass_on(list[i], offer);
        break;
      }
    }
  }

  void pass_on(Vertex v, Length length) {
    if (length > last_due_) return leave_waiting(v, length);
    near_arcs_ += arrays_.graph.degree(v);
    if (near_arcs_ > most_arcs_alone) return leave_waiting(v, length);
    add(near_, v, length);
  }

  void leave_waiting(Vertex v, Length length) {
    const std::atomic_ref word(arrays_.waiting[v / 64]);
    if ((word.load() & bit_of(v)) == 0) word.fetch_or(bit_of(v));
    nearest = std::min(nearest, length);
  }

  Arrays<Length> arrays_;
  Length last_due_;
  std::vector<Near> step_, near_;
  EdgeIndex near_arcs_ = 0;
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
#pragma omp parallel reduction(min : nearest) reduction(+ : followed, waiting) if (is_large)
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
      followed = worker.followed_arcs;
      waiting = worker.waiting_arcs;
    }
    window.adapt(followed, waiting);
    is_heavy = std::max(followed, waiting) > arrays.graph.vertex_count / 8;
  }
}

// The same for every source. Trials run one at a time, so they can share their memory.
struct Prepared {
  Array<std::uint32_t> narrow_weights, narrow_lengths;
  Array<Word> waiting;

  explicit Prepared(const Problem& problem) : waiting((problem.graph.vertex_count() + 63) / 64) {
    if (!problem.weights.fit_32_bits) return;
    const std::span<const Weight> weights = problem.graph.weight_array();
    narrow_weights.resize(weights.size());
    narrow_lengths.resize(problem.graph.vertex_count());
#pragma omp parallel for
    for (EdgeIndex arc = 0; arc < weights.size(); ++arc) {
      narrow_weights[arc] = static_cast<std::uint32_t>(weights[arc]);
    }
  }
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : source_(problem.source(run)),
        prepared_(run.shared<Prepared>(problem)),
        window_(problem, run.real("delta"), {arcs_per_thread * run.threads(), weights_per_window}) {
  }

  void operator()(Problem& problem, Run& /*run*/) const {
    const Csr graph = view(problem.graph);
    const std::span<Weight> distances = problem.distances.host;
    if (!problem.weights.fit_32_bits) {
      const Weight* weights = problem.graph.weight_array().data();
      return search<Weight>({graph, weights, distances.data(), prepared_.waiting}, window_,
                            source_);
    }
    std::uint32_t* lengths = prepared_.narrow_lengths.data();
    search<std::uint32_t>({graph, prepared_.narrow_weights.data(), lengths, prepared_.waiting},
                          window_, source_);
#pragma omp parallel for if (graph.vertex_count > 1 << 16)
    for (Vertex v = 0; v < graph.vertex_count; ++v) {
      distances[v] = lengths[v] == UINT32_MAX ? unreached : lengths[v];
    }
  }

 private:
  Vertex source_;
  Prepared& prepared_;
  Window window_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "the nearest vertices first; a thread follows up its own"});
}

}  // namespace ksweep::graph::sssp
