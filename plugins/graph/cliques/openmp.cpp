// k-cliques on the CPU, by the two methods of bitset.cu. A thread takes a root.
#include <omp.h>

#include <optional>
#include <vector>

#include "goal.hpp"
#include "ksweep/graph/hub_rows.hpp"
#include "ksweep/graph/pivot/on_cpu.hpp"

namespace ksweep::graph::cliques {
namespace {

// The cliques of `size` vertices in `set`: all but their last edge is listed, as kClist does with
// lists (Danisch, Balalau and Sozio, 2018). The narrower sets are written after `set`.
template <class Sets, unsigned size>
std::uint64_t count_within(const BitPlanes& lower, Word* set, unsigned words) {
  if constexpr (size == 2) {
    return Sets::count_edges(lower, set, words);
  } else {
    std::uint64_t count = 0;
    Word* narrowed = set + words;
    for (unsigned last = 0; last < words; ++last) {
      for (Word rows = set[last]; rows != 0; rows &= rows - 1) {
        const Vertex row = last * word_bits + lowest_bit(rows);
        for (unsigned w = 0; w <= last; ++w) narrowed[w] = set[w] & lower.plane(w)[row];
        count += count_within<Sets, size - 1>(lower, narrowed, last + 1);
      }
    }
    return count;
  }
}

class Lister {
 public:
  explicit Lister(const HubRows& hubs) : earlier_(hubs.earlier), filler_(hubs) {}

  template <unsigned k>
  std::uint64_t count_from(Vertex root) {
    const Vertex size = earlier_.degree(root);
    if (size < k - 1) return 0;
    const unsigned words = words_for(size);
    const std::size_t height = BitPlanes::height_for(size);
    const std::size_t lines = (height + k) * words / line_words + 1;
    if (memory_.size() < lines) memory_.resize(lines);
    const BitPlanes lower{reinterpret_cast<Word*>(memory_.data()), height};
    filler_.fill_planes(lower, root);

    Word* all = lower.plane(words);
    for (unsigned w = 0; w < words; ++w) {
      all[w] = w < size / word_bits ? ~Word{0} : bit_of(size) - 1;
    }
    return with_simd(
        simd_, [&](auto sets) { return count_within<decltype(sets), k - 1>(lower, all, words); });
  }

 private:
  struct alignas(64) Line {
    Word words[line_words];
  };

  Csr earlier_;
  MatrixFiller filler_;
  Simd simd_ = simd_level();
  std::vector<Line> memory_;  // the planes, and then the sets
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : k_(clique_size(run)), earlier_(earlier_neighbours(run, problem.graph)) {
    if (should_pivot(run)) {
      search_.emplace(run, SplitLists{earlier_});
      binomials_ = binomials(earlier_.arc_count, k_);
    } else {
      listers_.assign(run.threads(), Lister(make_hub_rows(run, earlier_)));
    }
  }

  void operator()(Problem& problem, Run& run) {
    run.zero(problem.answer);
    Answer* answer = run.data(problem.answer);
    if (search_) {
      (*search_)(Goal{k_, binomials_.data(), answer});
    } else {
      answer->count = with_constant_k(k_, [&](auto k) { return list<k.value>(); });
    }
  }

 private:
  template <unsigned k>
  std::uint64_t list() {
    const Vertex batch = earlier_.vertex_count / (listers_.size() * 1024) + 1;
    std::uint64_t count = 0;
#pragma omp parallel for schedule(dynamic, batch) reduction(+ : count)
    for (Vertex root = 0; root < earlier_.vertex_count; ++root) {
      count += listers_[omp_get_thread_num()].count_from<k>(root);
    }
    return count;
  }

  unsigned k_;
  Csr earlier_;
  std::vector<Lister> listers_;  // one for each thread
  std::optional<pivot::CpuSearch> search_;
  std::vector<std::uint64_t> binomials_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "lists or pivots in each neighbourhood's bit matrix"});
}

}  // namespace ksweep::graph::cliques
