// Stars on the GPU. Each root gets a bit matrix in GPU memory, with a column for each neighbour and
// a row for each earlier one. A team takes a row, and walks the cliques that start with it. For the
// last vertex its lanes part: each forms the star of one clique, and visits its members.
#include <ksweep/graph/bit_matrix.hpp>
#include <ksweep/graph/hub_sets.cuh>
#include <ksweep/graph/renumbered.cuh>
#include <ksweep/graph/scratch.hpp>
#include <vector>

#include "clique_stars.hpp"

namespace ksweep::graph::clique_stars {
namespace {

using Chunk = uint4;
constexpr unsigned chunk_bits = 128;
// The matrices are made and searched in batches of about 512 MB.
constexpr std::uint64_t batch_chunks = 1 << 25;
// A row of a deep search is shared by up to `most_parts` teams, if there are few rows.
constexpr std::uint64_t wanted_tasks = 1 << 21;
constexpr std::uint64_t most_parts = 32;
constexpr std::uint64_t claims_per_team = 32;

KSWEEP_HOST_DEVICE unsigned chunks_for(Vertex bits) { return (bits + chunk_bits - 1) / chunk_bits; }

// Where a batch starts, among the rows and the chunks of all the matrices.
struct Boundary {
  std::uint64_t row, chunk;
};

struct Batch {
  Csr graph;
  const Vertex* originals;
  const std::uint64_t* tags;          // for each arc
  const Vertex* roots;                // for each row
  const std::uint64_t* first_rows;    // for each root
  const std::uint64_t* first_chunks;  // for each root
  Boundary begin, end;
  Chunk* memory;

  __device__ Chunk* matrix(Vertex root) const {
    return memory + (first_chunks[root] - begin.chunk);
  }
};

__global__ void fill_rows(Batch batch, HubSets hubs) {
  const Team warp;
  for (const std::size_t task : warp.grid_tasks(batch.end.row - batch.begin.row)) {
    const Vertex root = batch.roots[batch.begin.row + task];
    const std::uint64_t index = batch.begin.row + task - batch.first_rows[root];
    const VertexList columns = batch.graph.neighbours(root);
    const NeighbourSet around = hubs.at(columns[index]);
    const unsigned stride = chunks_for(columns.size);
    Chunk* row = batch.matrix(root) + index * stride;
    for (unsigned chunk = 0; chunk < stride; ++chunk) {
      bool has[4];
#pragma unroll
      for (unsigned word = 0; word < 4; ++word) {
        const Vertex column = chunk * chunk_bits + word * 32 + warp.lane();
        has[word] = column < columns.size && around.contains(columns[column]);
      }
      const Chunk bits{warp.ballot(has[0]), warp.ballot(has[1]), warp.ballot(has[2]),
                       warp.ballot(has[3])};
      if (warp.is_leader()) row[chunk] = bits;
    }
  }
}

__device__ Chunk operator&(const Chunk& a, const Chunk& b) {
  return {a.x & b.x, a.y & b.y, a.z & b.z, a.w & b.w};
}

// The place of the set bit that has `rank` set bits below it.
__device__ unsigned select_bit(unsigned word, unsigned rank) {
  unsigned place = 0;
#pragma unroll
  for (unsigned width = 16; width > 0; width /= 2) {
    const unsigned below = __popc(word >> place & ((1U << width) - 1));
    if (below <= rank) {
      rank -= below;
      place += width;
    }
  }
  return place;
}

struct Members {
  unsigned count = 0;
  std::uint64_t tag_sum = 0;

  // `tags` are those of the chunk's columns.
  __device__ void visit(const Chunk& star, const std::uint64_t* tags) {
    for (unsigned word : {star.x, star.y, star.z, star.w}) {
      count += __popc(word);
      while (word != 0) {
        const unsigned bit = highest_bit(word);
        word ^= 1U << bit;
        tag_sum += __ldg(tags + bit);
      }
      tags += 32;
    }
  }
};

// A clique that grows from a root and a first row, by ever earlier rows. Its star is the AND of
// those rows, formed anew at each use, so a search needs no memory but their numbers.
class Clique {
 public:
  // `added` has room for largest_k rows.
  __device__ Clique(const Batch& batch, Vertex root, Vertex first, Vertex* added)
      : matrix_(batch.matrix(root)),
        stride_(chunks_for(batch.graph.degree(root))),
        tags_(batch.tags + batch.graph.offsets[root]),
        first_(first),
        added_(added),
        tag_sum_(tag_of(batch.originals[root]) + tags_[first]) {}

  // For k = 2. The lanes share the one star.
  __device__ void visit_own_star(const Team& team, Totals& totals) const {
    Members members;
    for (const unsigned i : team.share(stride_)) members.visit(chunk(i), tags_ + i * chunk_bits);
    totals += {team.is_leader(), members.count, mix(tag_sum_) * members.tag_sum};
  }

  // The cliques with `more` further rows. Of a deep search, only one of the `parts`.
  __device__ void visit_stars(const Team& team, unsigned more, unsigned part, unsigned parts,
                              Totals& totals) {
    for (Vertex end = first_;;) {
      if (depth_ + 1 == more) {
        visit_last_rows(team, end, totals);
      } else if (step_down(end, more - depth_)) {
        if (depth_ == 0 && end % parts != part) continue;
        added_[depth_++] = end;
        tag_sum_ += tags_[end];
        continue;
      }
      if (depth_ == 0) return;
      end = added_[--depth_];
      tag_sum_ -= tags_[end];
    }
  }

 private:
  __device__ const Chunk* row(Vertex i) const { return matrix_ + std::size_t{i} * stride_; }

  template <class Piece>
  __device__ Piece piece_of_star(unsigned index) const {
    Piece piece = __ldg(reinterpret_cast<const Piece*>(row(first_)) + index);
#pragma unroll 1
    for (unsigned i = 0; i < depth_; ++i)
      piece = piece & __ldg(reinterpret_cast<const Piece*>(row(added_[i])) + index);
    return piece;
  }
  __device__ Chunk chunk(unsigned index) const { return piece_of_star<Chunk>(index); }

  // A word of the star's members before `end`, which could extend the clique.
  __device__ unsigned candidates(unsigned word, Vertex end) const {
    const auto all = piece_of_star<unsigned>(word);
    return word < end / 32 ? all : all & ((1U << end % 32) - 1);
  }

  // Lowers `end` to the last candidate before it, if there are at least `needed`.
  __device__ bool step_down(Vertex& end, unsigned needed) const {
    unsigned found = 0;
    Vertex last = 0;
    for (unsigned word = (end + 31) / 32; word-- > 0 && found < needed;) {
      const unsigned bits = candidates(word, end);
      if (found == 0 && bits != 0) last = word * 32 + highest_bit(bits);
      found += __popc(bits);
    }
    end = last;
    return found >= needed;
  }

  __device__ void visit_last_rows(const Team& team, Vertex end, Totals& totals) const {
    const unsigned words = (end + 31) / 32;
    unsigned word = 0;
    unsigned bits = candidates(0, end);
    for (unsigned rank = team.lane();; rank += team.size()) {
      while (word < words && rank >= static_cast<unsigned>(__popc(bits))) {
        rank -= __popc(bits);
        if (++word < words) bits = candidates(word, end);
      }
      const bool has_row = word < words;
      // Also brings the lanes together again for the long loop.
      if (!team.any(has_row)) return;
      if (has_row) visit_star(word * 32 + select_bit(bits, rank), totals);
    }
  }

  __device__ void visit_star(Vertex last, Totals& totals) const {
    const Chunk* own = row(last);
    Members members;
    for (unsigned i = 0; i < stride_; ++i)
      members.visit(__ldg(own + i) & chunk(i), tags_ + i * chunk_bits);
    totals += {1, members.count, mix(tag_sum_ + tags_[last]) * members.tag_sum};
  }

  const Chunk* matrix_;
  unsigned stride_;
  const std::uint64_t* tags_;
  Vertex first_;
  Vertex* added_;
  unsigned depth_ = 0;  // how many rows are added
  std::uint64_t tag_sum_;
};

__global__ void __launch_bounds__(1024)
    find_stars(Batch batch, unsigned k, unsigned parts, std::uint64_t* claimed, Totals* result) {
  const Team team;
  Vertex added[largest_k];
  Totals totals;
  const std::uint64_t tasks = (batch.end.row - batch.begin.row) * parts;
  // A claim is for tasks that lie far apart, since the long ones lie together.
  const std::uint64_t claims = min(tasks, team.count_in_grid() * claims_per_team);
  for_each_claimed(team, claims, claimed, [&](std::uint64_t claim) {
    for (std::uint64_t task = claim; task < tasks; task += claims) {
      const std::uint64_t row = batch.begin.row + task / parts;
      const Vertex root = batch.roots[row];
      const auto first = static_cast<Vertex>(row - batch.first_rows[root]);
      if (first < k - 2) continue;
      Clique clique(batch, root, first, added);
      if (k == 2) {
        clique.visit_own_star(team, totals);
      } else {
        clique.visit_stars(team, k - 2, task % parts, parts, totals);
      }
    }
  });
  add_to_total(&result->count, totals.count);
  add_to_total(&result->star_vertices, totals.star_vertices);
  add_to_total(&result->digest, totals.digest);
}

// Where each root's matrix lies. A root with too few earlier neighbours has none.
struct Layout {
  Offsets rows, chunks;
  DeviceArray<Vertex> roots;
  std::vector<Boundary> boundaries;
};

Layout lay_out(Run& run, const Csr& graph, unsigned k) {
  Layout layout;
  layout.rows = offsets_from_sizes(run, graph.vertex_count, [=] __device__(Vertex v) {
    const Vertex earlier = graph.neighbours(v).below(v).size;
    return earlier < k - 1 ? 0 : earlier;
  });
  const std::uint64_t* rows = layout.rows.starts.data();
  layout.chunks = offsets_from_sizes(run, graph.vertex_count, [=] __device__(Vertex v) {
    return (rows[v + 1] - rows[v]) * chunks_for(graph.degree(v));
  });
  layout.roots = tabulate_pieces<Vertex>(run, layout.rows,
                                         [] __device__(Vertex root, Vertex) { return root; });

  const std::uint64_t* chunks = layout.chunks.starts.data();
  layout.boundaries.resize((layout.chunks.total + batch_chunks - 1) / batch_chunks + 1);
  const auto found = tabulate<Boundary>(run, layout.boundaries.size(), [=] __device__(Vertex i) {
    const Vertex root = count_below(chunks, graph.vertex_count, i * batch_chunks);
    return Boundary{rows[root], chunks[root]};
  });
  run.copy(layout.boundaries.data(), found.data(), found.size());
  return layout;
}

DeviceArray<std::uint64_t> tag_arcs(Run& run, const Csr& graph, const Vertex* originals) {
  return tabulate<std::uint64_t>(run, graph.arc_count, [=] __device__(EdgeIndex arc) {
    return tag_of(originals[graph.targets[arc]]);
  });
}

// What does not depend on k.
struct TaggedGraph : RenumberedGraph {
  DeviceArray<std::uint64_t> tags;
  HubBitmaps hubs;

  TaggedGraph(Run& run, const Csr& graph)
      : RenumberedGraph(run, graph),
        tags(tag_arcs(run, lists.view(), originals.data())),
        hubs(run, lists.view(), nullptr, graph.vertex_count) {}
};

class Bitset {
 public:
  Bitset(Problem& problem, Run& run)
      : k_(clique_size(run)),
        graph_(run.shared<TaggedGraph>(run, upload_graph(run, problem.graph))),
        layout_(lay_out(run, graph_.lists.view(), k_)),
        memory_(run.shared<Scratch<Chunk>>()),
        claimed_(layout_.boundaries.size()) {
    const std::vector<Boundary>& boundaries = layout_.boundaries;
    for (std::size_t i = 1; i < boundaries.size(); ++i)
      memory_.reserve(boundaries[i].chunk - boundaries[i - 1].chunk);
    if (k_ > 4) parts_ = std::min(wanted_tasks / (layout_.rows.total + 1) + 1, most_parts);
  }

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.totals);
    run.zero(claimed_);
    for (std::size_t i = 1; i < layout_.boundaries.size(); ++i) {
      const Batch batch{
          graph_.lists.view(),       graph_.originals.data(),    graph_.tags.data(),
          layout_.roots.data(),      layout_.rows.starts.data(), layout_.chunks.starts.data(),
          layout_.boundaries[i - 1], layout_.boundaries[i],      memory_.data()};
      run.launch({.block = 256}, fill_rows, batch, graph_.hubs.sets());
      run.launch(find_stars, batch, k_, parts_, claimed_.data() + i, problem.totals);
    }
  }

 private:
  unsigned k_;
  unsigned parts_ = 1;
  const TaggedGraph& graph_;
  Layout layout_;
  Scratch<Chunk>& memory_;
  DeviceArray<std::uint64_t> claimed_;
};

}  // namespace

void add_bitset(Kernel<Problem>& kernel) {
  kernel.gpu<Bitset>("bitset", {.help = "a lane forms a star from rows of its root's bit matrix",
                                .async = true,
                                .preferred = true,
                                .block = {16, 16},
                                .reads_input = true});
}

}  // namespace ksweep::graph::clique_stars
