// A block's search of one row. It adds up the wedges by partner in shared memory, for one window of
// partners at a time. Every thread of the block must call each function.
#pragma once

#include <ksweep/graph/team.cuh>

#include "block_scan.cuh"
#include "wedge_row.cuh"

namespace ksweep::graph::link_prediction {

// Sums of weights by partner: an array if the window is narrow enough, and otherwise a hash table.
// Its memory is zero before and after.
class SumTable {
 public:
  // The widest window of an array, and the most wedges of a hash table, in so many words.
  KSWEEP_HOST_DEVICE static unsigned most_partners(unsigned words, bool is_weighted) {
    return is_weighted ? words / 2 : words;
  }
  KSWEEP_HOST_DEVICE static unsigned most_wedges(unsigned words, bool is_weighted) {
    return most_slots(words, is_weighted) * 2 / 3;
  }

  __device__ SumTable(unsigned* memory, unsigned words, bool is_weighted, Row::Range window,
                      std::uint64_t wedges)
      : low_(memory), first_(window.begin), slots_(window.end - window.begin) {
    const bool is_sparse = wedges <= most_wedges(words, is_weighted) && wedges * 6 < slots_;
    const bool hashes = is_sparse || slots_ > most_partners(words, is_weighted);
    if (hashes) slots_ = min(static_cast<unsigned>(wedges) * 3, most_slots(words, is_weighted));
    high_ = is_weighted ? low_ + slots_ : nullptr;
    keys_ = hashes ? low_ + slots_ * (is_weighted ? 2 : 1) : nullptr;
  }

  // Not collective. In halves, since shared memory has no fast 64-bit addition.
  __device__ void add(Vertex partner, std::uint64_t weight) const {
    const unsigned slot = keys_ != nullptr ? find(partner) : partner - first_;
    const auto low = static_cast<unsigned>(weight);
    if (high_ == nullptr) {
      atomicAdd(low_ + slot, 1);
    } else {
      const bool carries = atomicAdd(low_ + slot, low) + low < low;
      atomicAdd(high_ + slot, static_cast<unsigned>(weight >> 32) + carries);
    }
  }

  // Calls visit(partner, sum) in one thread for each sum of at least `least`, which is above 0.
  template <class Visit>
  __device__ void drain(std::uint64_t least, Visit visit) const {
    for (const unsigned slot : block_stride(slots_)) {
      std::uint64_t sum = take(low_ + slot);
      if (high_ != nullptr) sum |= std::uint64_t{take(high_ + slot)} << 32;
      const Vertex partner = keys_ != nullptr ? take(keys_ + slot) - 1 : first_ + slot;
      if (sum >= least) visit(partner, sum);
    }
  }

 private:
  KSWEEP_HOST_DEVICE static unsigned most_slots(unsigned words, bool is_weighted) {
    return is_weighted ? words / 3 : words / 2;
  }
  __device__ static unsigned take(unsigned* word) {
    const unsigned value = *word;
    *word = 0;
    return value;
  }

  // There are more slots than wedges, so it ends.
  __device__ unsigned find(Vertex partner) const {
    for (unsigned slot = __umulhi(partner * 0x9E3779B1, slots_);;) {
      const unsigned key = atomicCAS(keys_ + slot, 0, partner + 1);
      if (key == 0 || key == partner + 1) return slot;
      if (++slot == slots_) slot = 0;
    }
  }

  unsigned *low_, *high_, *keys_;
  Vertex first_;
  unsigned slots_;
};

// The longest lists are not read if their weight alone could not win. They are searched only for
// the partners that the others have brought close to the threshold, as in rows.hpp.
class Aside {
 public:
  // `lengths` is the sum of the middles' degrees.
  __device__ Aside(const Row& row, std::uint64_t lengths) {
    __shared__ Shared memory;
    shared_ = &memory;
    if (lengths < least_lengths || !collect(row, lengths)) return;
    for (const unsigned i : block_stride(shared_->count)) {
      const Vertex degree = shared_->degrees[i];
      std::uint64_t weight = 0;
      std::uint64_t rest = lengths;
      for (unsigned j = 0; j < shared_->count; ++j) {
        if (shared_->degrees[j] < degree) continue;
        weight += shared_->weights[j];
        rest -= shared_->degrees[j];
      }
      // With a margin, unless searching for every partner costs less than reading the list.
      if (!row.could_win(rest * search_cost < degree ? weight : 2 * weight))
        atomicMin(&shared_->least_degree, degree);
    }
    __syncthreads();
    least_degree_ = shared_->least_degree;
    if (least_degree_ == none) return;
    count_ = shared_->count;
    for (unsigned i = 0; i < count_; ++i) {
      if (holds(shared_->degrees[i])) weight_ += shared_->weights[i];
    }
  }

  // These are not collective.
  __device__ bool holds(Vertex degree) const { return degree >= least_degree_; }
  __device__ std::uint64_t weight() const { return weight_; }

  // The weight of those that are not among `neighbours`. It stops once that is above `limit`.
  __device__ std::uint64_t missing(VertexList neighbours, std::uint64_t limit) const {
    std::uint64_t sum = 0;
    for (unsigned i = 0; i < count_ && sum <= limit; ++i) {
      if (holds(shared_->degrees[i]) && !neighbours.contains(shared_->middles[i]))
        sum += shared_->weights[i];
    }
    return sum;
  }

 private:
  static constexpr unsigned most = 32;
  static constexpr Vertex none = ~Vertex{0};
  static constexpr Vertex shortest = 64;
  static constexpr unsigned least_lengths = 256;
  static constexpr unsigned search_cost = 8;

  struct Shared {
    std::uint64_t weights[most];
    Vertex middles[most], degrees[most];
    unsigned count;
    Vertex least_degree;
  };

  // The lists that have their share of the lengths, of which there cannot be more than `most`.
  __device__ bool collect(const Row& row, std::uint64_t lengths) const {
    if (thread_in_block() == 0) {
      shared_->count = 0;
      shared_->least_degree = none;
    }
    __syncthreads();
    bool has_any = false;
    for (const Vertex i : block_stride(row.middles().size)) {
      const Vertex middle = row.middles()[i];
      const Vertex degree = row.graph().degree(middle);
      if (degree < shortest || std::uint64_t{degree} * most < lengths) continue;
      const unsigned place = atomicAdd(&shared_->count, 1);
      shared_->weights[place] = row.weight_of(middle);
      shared_->middles[place] = middle;
      shared_->degrees[place] = degree;
      has_any = true;
    }
    return __syncthreads_or(has_any) != 0;
  }

  Shared* shared_;
  unsigned count_ = 0;
  Vertex least_degree_ = none;
  std::uint64_t weight_ = 0;
};

// The parts of the middles' lists that lie in a window.
class WindowLists {
 public:
  static constexpr std::size_t words_per_thread = 5;  // of shared memory, for Lists

  __device__ WindowLists(const Row& row, const Aside& aside, Row::Range window)
      : row_(row), aside_(aside), window_(window), first_(part(thread_in_block())) {}

  __device__ std::uint64_t count_wedges() const {
    std::uint64_t count = first_.size;
    for (Vertex i = thread_in_block() + threads_per_block(); i < row_.middles().size;
         i += threads_per_block()) {
      count += part(i).size;
    }
    return scan_block(count).total;
  }

  // Each thread brings a list, and the warps then take equal shares of all the lists' entries.
  __device__ void add_to(const SumTable& table, std::uint64_t* memory) const {
    const unsigned thread = thread_in_block();
    const unsigned threads = threads_per_block();
    Lists lists{memory, memory + threads, reinterpret_cast<unsigned*>(memory + 2 * threads)};
    for (Vertex first = 0; first < row_.middles().size; first += threads) {
      const VertexList list = first == 0 ? first_ : part(first + thread);
      const auto [before, total] = scan_block(list.size);
      if (total == 0) continue;
      lists.count = min(threads, row_.middles().size - first);
      lists.ends[thread] = before + list.size;
      if (list.size != 0) {
        lists.bases[thread] = (list.data - row_.graph().targets) - before;
        lists.weights[thread] = row_.weight_of(row_.middles()[first + thread]);
      }
      __syncthreads();
      add_share(table, lists, total);
      __syncthreads();
    }
  }

 private:
  // Entry i of all the lists is the arc bases[list] + i, for the first list that ends after i.
  struct Lists {
    EdgeIndex* bases;
    std::uint64_t* weights;
    unsigned* ends;
    unsigned count = 0;
  };

  __device__ VertexList part(Vertex index) const {
    if (index >= row_.middles().size) return {};
    VertexList list = row_.graph().neighbours(row_.middles()[index]);
    if (aside_.holds(list.size)) return {};
    if (window_.end < row_.graph().vertex_count) list = list.below(window_.end);
    return window_.begin > 0 ? list.from(window_.begin) : list;
  }

  __device__ void add_share(const SumTable& table, const Lists& lists, unsigned total) const {
    constexpr unsigned at_once = 4;  // loads in flight
    const Team warp(32);
    if (warp.is_spare()) return;
    const unsigned share = ((total - 1) / warp.count_in_block() | (warp.size() - 1)) + 1;
    const unsigned end = min(total, share * (warp.index_in_block() + 1));
    const Vertex* targets = row_.graph().targets;
    unsigned list = 0;
    unsigned list_end = lists.ends[0];
    for (unsigned i = share * warp.index_in_block() + warp.lane(); i < end;
         i += at_once * warp.size()) {
      Vertex partners[at_once] = {};
      unsigned sources[at_once] = {};
#pragma unroll
      for (unsigned j = 0; j < at_once; ++j) {
        const unsigned entry = i + j * warp.size();
        if (entry >= end) continue;
        if (entry >= list_end) {
          if (entry >= lists.ends[++list])
            list += count_below(lists.ends + list, lists.count - list, entry + 1);
          list_end = lists.ends[list];
        }
        partners[j] = __ldg(targets + (lists.bases[list] + entry));
        sources[j] = list;
      }
#pragma unroll
      for (unsigned j = 0; j < at_once; ++j) {
        if (i + j * warp.size() < end) table.add(partners[j], lists.weights[sources[j]]);
      }
    }
  }

  const Row& row_;
  const Aside& aside_;
  Row::Range window_;
  VertexList first_;  // this thread's first list, which both steps need
};

}  // namespace ksweep::graph::link_prediction
