#include "ksweep/graph/ranked.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "ksweep/graph/degree_order.hpp"

namespace ksweep::graph {

RankedGraph::RankedGraph(const Graph& graph)
    : offsets_(graph.vertex_count() + size_t{1}),
      targets_(graph.neighbour_array().size()),
      earlier_counts_(graph.vertex_count()),
      mirrors_(targets_.size()),
      originals_(graph.vertex_count()) {
  const Array<Vertex> places = places_by_degree(graph);
  offsets_[0] = 0;
#pragma omp parallel for
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    originals_[places[v]] = v;
    offsets_[places[v] + 1] = graph.degree(v);
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  sort_earlier_halves(graph, places);
  fill_later_halves();
}

RankedLists RankedGraph::lists() const {
  return {
      {offsets_.data(), targets_.data(), static_cast<Vertex>(originals_.size()), targets_.size()},
      earlier_counts_.data(),
      mirrors_.data(),
      originals_.data()};
}

void RankedGraph::sort_earlier_halves(const Graph& graph, const Array<Vertex>& places) {
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex old = 0; old < graph.vertex_count(); ++old) {
    const Vertex v = places[old];
    Vertex* list = targets_.data() + offsets_[v];
    Vertex count = 0;
    for (const Vertex other : graph.neighbours(old)) {
      list[count] = places[other];
      count += places[other] < v;
    }
    std::sort(list, list + count);
    earlier_counts_[v] = count;
  }
}

// A transpose, which leaves the long halves in order without sorting them. Each thread fills the
// lists of one range of vertices.
void RankedGraph::fill_later_halves() {
  const RankedLists ranked = lists();
  Array<Vertex> filled = earlier_counts_;
  const auto parts = static_cast<unsigned>(omp_get_max_threads());
#pragma omp parallel for schedule(static, 1)
  for (unsigned part = 0; part < parts; ++part) {
    const Vertex first = ranked.start_of_part(part, parts);
    const Vertex end = ranked.start_of_part(part + 1, parts);
    for (Vertex v = first; v < ranked.vertex_count; ++v) {
      const VertexList list = ranked.earlier(v);
      for (Vertex i = list.below(first).size; i < list.size && list[i] < end; ++i) {
        const Vertex place = filled[list[i]]++;
        targets_[offsets_[list[i]] + place] = v;
        mirrors_[offsets_[list[i]] + place] = i;
        mirrors_[offsets_[v] + i] = place;
      }
    }
  }
}

}  // namespace ksweep::graph
