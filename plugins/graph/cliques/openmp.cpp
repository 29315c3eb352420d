// k-cliques on the CPU, by the two methods of bitset.cu. A thread takes a root.
#include <omp.h>

#include <optional>
#include <vector>

#include "goal.hpp"
#include "ksweep/graph/pivot/on_cpu.hpp"
#include "list_rows.hpp"

namespace ksweep::graph::cliques {
namespace {

class Lister {
 public:
  explicit Lister(const Csr& earlier) : earlier_(earlier), filler_(earlier) {}

  template <unsigned k>
  std::uint64_t count_from(Vertex root) {
    const Vertex size = earlier_.degree(root);
    if (size < k - 1) return 0;
    if (words_.size() < size_t{size} * words_for(size))
      words_.resize(size_t{size} * words_for(size));
    const BitMatrix matrix{words_.data(), words_for(size)};
    filler_.fill_lower(matrix, root);
    return with_bit_instructions([&] {
      std::uint64_t count = 0;
      for (Vertex i = 0; i < size; ++i) count += count_in_row<k>(matrix, i);
      return count;
    });
  }

 private:
  Csr earlier_;
  MatrixFiller filler_;
  std::vector<Word> words_;
};

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& run)
      : k_(clique_size(run)), earlier_(earlier_neighbours(run, problem.graph)) {
    if (should_pivot(run)) {
      search_.emplace(run, SplitLists{earlier_});
      binomials_ = binomials(earlier_.arc_count, k_);
    } else {
      listers_.assign(run.threads(), Lister(earlier_));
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
