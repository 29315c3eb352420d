// One CPU thread's part of a round of near-far search (see window.hpp). A thread with few near
// vertices follows them up by itself (bucket fusion: Zhang et al., 2020). Those that must wait go
// to a bitmap, where none waits twice, or to a list that the thread keeps for its next round.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <ksweep/graph/bit_matrix.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "sssp.hpp"
#include "window.hpp"

namespace ksweep::graph::sssp {

// Length is std::uint32_t or Weight.
template <class Length>
struct Arrays {
  static constexpr Length far_off = std::is_same_v<Length, Weight> ? unreached : UINT32_MAX;
  Csr graph;
  const Length* weights;
  Length* lengths;
  std::span<Word> waiting;
};

template <class Length>
struct Offer {
  Vertex vertex;
  Length length;
};

// A vertex's bit is cleared before its length is read, and its length lowered before its bit is
// read; in one order for all threads, that loses no update.
template <class Length>
class Worker {
  using Offer = sssp::Offer<Length>;

 public:
  struct Report {
    Length nearest = Arrays<Length>::far_off;  // of the vertices that were left waiting
    Window::Load load;
    std::size_t kept = 0;

    void add(const Report& other) {
      nearest = std::min(nearest, other.nearest);
      load.followed += other.load.followed;
      load.waiting += other.load.waiting;
      load.far += other.load.far;
      kept += other.kept;
    }
  };

  explicit Worker(const Arrays<Length>& arrays) : arrays_(arrays) {}

  void begin_round(Length last_due, bool keeps) {
    last_due_ = last_due;
    keeps_ = keeps;
    report_ = {};
  }

  // Follows the due vertices in these words of the bitmap.
  void take_words(Vertex first, Vertex end) {
    for (Vertex word = first; word < end; ++word) {
      if (const Word bits = peek(arrays_.waiting[word])) take_due(word, bits);
    }
    follow_step();
  }

  // Follows those that are due, and leaves the others waiting.
  void take_list(std::span<const Offer> offers) {
    for (const Offer& offer : offers) {
      if (offer.length > last_due_) {
        leave_waiting(offer);
        ++report_.load.far;
        continue;
      }
      __builtin_prefetch(arrays_.graph.offsets + offer.vertex);
      __builtin_prefetch(arrays_.lengths + offer.vertex);
      step_.push_back(offer);
    }
    follow_step();
  }

  void take_kept() {
    kept_before_.swap(kept_);
    kept_.clear();
    take_list(kept_before_);
  }

  // Between rounds: moves the kept vertices to the bitmap.
  void hand_back() {
    for (const Offer& offer : kept_) {
      if (is_current(offer)) mark_waiting(offer.vertex);
    }
    kept_.clear();
  }

  // Runs on for as long as the near vertices are few.
  Report end_round() {
    make_offers();
    EdgeIndex arcs = 0;
    while (!near_.empty() && near_arcs_ <= most_arcs_alone && arcs < most_arcs_in_run) {
      arcs += std::exchange(near_arcs_, 0);
      step_.swap(near_);
      follow_step();
      make_offers();
    }
    for (const Offer& near : near_) leave_waiting(near);
    near_.clear();
    report_.load.waiting += std::exchange(near_arcs_, 0);
    report_.kept = kept_.size();
    return report_;
  }

 private:
  static constexpr Vertex batch = 256;
  static constexpr EdgeIndex most_arcs_alone = 16384;  // in one step of a thread that runs on
  // After so many the round ends, so that a window that has grown too wide can narrow.
  static constexpr EdgeIndex most_arcs_in_run = 8 * most_arcs_alone;

  template <class T>
  static T peek(T& shared) {
    return std::atomic_ref(shared).load(std::memory_order_relaxed);
  }

  Length length_of(Vertex v) const { return std::atomic_ref(arrays_.lengths[v]).load(); }
  // Whoever has lowered a length since answers for that vertex.
  bool is_current(Offer taken) const { return length_of(taken.vertex) == taken.length; }

  // With the cache line after it, where a mesh keeps the lists that are due next.
  void prefetch_list(Vertex v) const {
    const EdgeIndex arc = arrays_.graph.offsets[v];
    for (const void* first :
         std::array<const void*, 2>{arrays_.graph.targets + arc, arrays_.weights + arc}) {
      __builtin_prefetch(first);
      __builtin_prefetch(static_cast<const char*>(first) + 64);
    }
  }

  void take_due(Vertex word, Word bits) {
    Word due = 0;
    for_each_bit(word, bits, [&](Vertex v) {
      const Length length = peek(arrays_.lengths[v]);
      due |= length <= last_due_ ? bit_of(v) : 0;
      report_.load.far += length <= last_due_ ? 0 : 1;
      report_.nearest = std::min(report_.nearest, length <= last_due_ ? report_.nearest : length);
    });
    if (due == 0) return;
    std::atomic_ref(arrays_.waiting[word]).fetch_and(~due);
    for_each_bit(word, due, [&](Vertex v) {
      __builtin_prefetch(arrays_.graph.offsets + v);
      step_.push_back({v, length_of(v)});
    });
  }

  void follow_step() {
    constexpr std::size_t ahead = 8;
    if (step_.empty()) return;
    for (std::size_t i = 0; i < step_.size() + ahead; ++i) {
      if (i < step_.size()) prefetch_list(step_[i].vertex);
      if (i >= ahead && is_current(step_[i - ahead])) follow(step_[i - ahead]);
    }
    step_.clear();
  }

  void follow(Offer from) {
    const VertexList list = arrays_.graph.neighbours(from.vertex);
    const Length* weights = arrays_.weights + arrays_.graph.offsets[from.vertex];
    report_.load.followed += list.size;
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
    report_.nearest = std::min(report_.nearest, taken.length);
    if (keeps_) {
      kept_.push_back(taken);
    } else {
      mark_waiting(taken.vertex);
    }
  }

  void mark_waiting(Vertex v) {
    const std::atomic_ref word(arrays_.waiting[v / 64]);
    if ((word.load() & bit_of(v)) == 0) word.fetch_or(bit_of(v));
  }

  Arrays<Length> arrays_;
  Length last_due_ = 0;
  bool keeps_ = false;
  Report report_;
  std::vector<Offer> step_, near_, kept_, kept_before_;
  EdgeIndex near_arcs_ = 0;
  std::array<Offer, 2 * batch> offers_;
  Vertex offer_count_ = 0;
};

}  // namespace ksweep::graph::sssp
