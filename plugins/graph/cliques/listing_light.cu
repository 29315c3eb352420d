// Lists the cliques of roots with few columns, and decides what to prepare for all roots.
#include <algorithm>
#include <cmath>

#include "ksweep/graph/degree_order.hpp"
#include "ksweep/graph/device_graph.hpp"
#include "listing.cuh"

namespace ksweep::graph::cliques {
namespace {

template <unsigned size>
__device__ unsigned count_in_word(const Word* rows, Word set) {
  if constexpr (size == 1) {
    return count_bits(set);
  } else {
    unsigned count = 0;
    for (unsigned left = count_bits(set); left >= size; --left) {
      const unsigned last = highest_bit(set);
      set ^= bit_of(last);
      count += count_in_word<size - 1>(rows, set & rows[last]);
    }
    return count;
  }
}

// The k-cliques that the root and one column make with others from `set`.
__device__ unsigned count_in_row(const Word* rows, Word set, unsigned k) {
  static_assert(largest_listed_k == 6);
  return k == 3   ? count_in_word<1>(rows, set)
         : k == 4 ? count_in_word<2>(rows, set)
         : k == 5 ? count_in_word<3>(rows, set)
                  : count_in_word<4>(rows, set);
}

__device__ bool has_columns(VertexList list, Vertex root, Vertex count) {
  return list.size >= count && list[count - 1] < root;
}

__global__ void count_tiny(EdgeTest test, unsigned k, Answer* answer) {
  std::uint64_t count = 0;
  for (const std::size_t root : grid_stride(test.earlier.vertex_count)) {
    const VertexList list = test.earlier.neighbours(root);
    if (!has_columns(list, root, k - 1)) continue;
    Word rows[most_in_tiny_list];
    rows[0] = 0;
    for (Vertex i = 1; i < list.size && list[i] < root; ++i) {
      rows[i] = test.earlier_word(list[i], list.first(i));
      count += count_in_row(rows, rows[i], k);
    }
  }
  add_to_total(&answer->count, count);
}

// A word for each arc. A row's bit on the diagonal is set, which tells where its matrix starts.
__global__ void fill_light_rows(EdgeTest test, unsigned k, Vertex most_columns, Word* rows) {
  for_each_arc(Team(1), test.earlier, [&](Vertex root, EdgeIndex arc) {
    const VertexList list = test.earlier.neighbours(root);
    const auto i = static_cast<Vertex>(test.earlier.targets + arc - list.data);
    const bool is_wanted = i < most_columns && list[i] < root && has_columns(list, root, k - 1) &&
                           !has_columns(list, root, most_columns + 1);
    rows[arc] = is_wanted ? test.earlier_word(list[i], list.first(i)) | bit_of(i) : 0;
  });
}

__global__ void count_light_rows(const Word* rows, EdgeIndex arc_count, unsigned k,
                                 Answer* answer) {
  std::uint64_t count = 0;
  for (const EdgeIndex arc : grid_stride(arc_count)) {
    const Word row = rows[arc];
    if (count_bits(row) < k - 1) continue;
    const unsigned i = highest_bit(row);
    count += count_in_row(rows + (arc - i), row ^ bit_of(i), k);
  }
  add_to_total(&answer->count, count);
}

// A full row of 6-cliques would keep its thread for a millisecond.
Vertex most_unprepared_columns(unsigned k) { return k < 6 ? word_bits : most_for_eight; }

// Which of the graph as it stands, and the oriented one, are worth the wait for a measure. The
// first may save orienting, and the second speeds up a dense graph's runs. A few runs on a small
// graph gain little from either.
struct Measures {
  bool input, oriented;
};

Measures choose_measures(const Run& run, const Graph& graph) {
  const EdgeIndex arcs = graph.neighbour_array().size();
  const EdgeIndex per_multiprocessor = arcs / run.attribute(cudaDevAttrMultiProcessorCount);
  if (run.reuse() >= 4 || per_multiprocessor > 16000) return {true, true};
  const bool is_sparse = arcs < EdgeIndex{4} * graph.vertex_count();
  return {.input = arcs <= 3000 || !is_skewed(graph),
          .oriented = !is_sparse && per_multiprocessor > 3000};
}

// What the size of an oriented graph implies. A list of n vertices needs n others of degree n.
LowerLists bounds_of(const Csr& earlier) {
  const EdgeIndex arcs = 2 * earlier.arc_count;
  return {.graph = earlier,
          .longest = static_cast<Vertex>(std::sqrt(arcs)),
          .above_eight = static_cast<Vertex>(
              std::min<EdgeIndex>(arcs / (most_for_eight + 1), earlier.vertex_count))};
}

bool repays_hub_rows(const LowerLists& lists, std::uint64_t reuse) {
  constexpr double fewest_tests = 2e6;
  return !lists.are_tiny() && lists.pairs * static_cast<double>(reuse) > fewest_tests;
}

}  // namespace

Roots::Roots(Run& run, const Graph& graph, unsigned k) : k(k) {
  const Csr input = upload_graph(run, graph);
  const Measures measures = choose_measures(run, graph);
  if (measures.input) {
    lists = measure_lower_lists(run, input);
    if (lists.longest <= most_unprepared_columns(k) && !repays_orienting(lists, run.reuse())) {
      edge_test = edge_test_without_hubs(input);
      most_light_columns = most_unprepared_columns(k);
      return;
    }
  }
  const Csr earlier = orient_on_gpu(run, graph).earlier;
  is_measured = measures.oriented;
  lists = is_measured ? measure_lower_lists(run, earlier) : bounds_of(earlier);
  edge_test = repays_hub_rows(lists, run.reuse()) ? make_edge_test(run, earlier)
                                                  : edge_test_without_hubs(earlier);
}

LightListing::LightListing(Run& run, const Roots& roots)
    : roots_(roots), rows_(run.shared<Scratch<Word>>()) {
  if (!roots.lists.are_tiny()) rows_.reserve(roots.lists.graph.arc_count);
}

void LightListing::operator()(Run& run, Answer* answer) const {
  if (roots_.lists.are_tiny()) {
    run.launch(count_tiny, roots_.edge_test, roots_.k, answer);
    return;
  }
  run.launch(fill_light_rows, roots_.edge_test, roots_.k, roots_.most_light_columns, rows_.data());
  run.launch(count_light_rows, rows_.data(), roots_.lists.graph.arc_count, roots_.k, answer);
}

}  // namespace ksweep::graph::cliques
