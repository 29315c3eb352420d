// The GPU's ways to take fewer steps, on graphs whose degeneracy is known by construction. An `ok`
// trial has also had every core number compared with the plugin's reference.
#include "inputs.hpp"

namespace ksweep::test {
namespace {

void add_clique(EdgeList& graph, unsigned size) {
  const unsigned first = graph.vertex_count;
  graph.vertex_count += size;
  for (unsigned v = first; v < graph.vertex_count; ++v) {
    for (unsigned w = first; w < v; ++w) graph.edges.emplace_back(v, w);
  }
}

// Cliques of many sizes, with gaps, give every group of blocks levels of its own and empty ones.
// The star's leaves overfill a block's lists, and the path is long enough to be removed as a chain.
EdgeList many_levels() {
  EdgeList graph = star_of(9000);
  for (unsigned v = 0; v < 3000; ++v) {
    graph.edges.emplace_back(graph.vertex_count - 1, graph.vertex_count);
    ++graph.vertex_count;
  }
  for (unsigned size = 3; size <= 90; size += 1 + size / 20) {
    graph.edges.emplace_back(graph.vertex_count - 1, graph.vertex_count);
    add_clique(graph, size);
  }
  add_clique(graph, 150);
  return graph;
}

TEST_CASE("groups of blocks divide the levels of kcore", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const Scratch folder;
  const std::string levels = write_matrix(folder, "levels", many_levels());
  const std::string settings = many_shapes("gpu") + "grid = ['auto', '1', '5', '3x7']";
  for (Record& trial : run_politely({{"kcore", "gpu", {levels, "grid:150x150"}, "", settings}})) {
    INFO(trial["label"]);
    CHECK(trial["degeneracy"] == (trial["graph"] == levels ? "149" : "2"));
  }
}

}  // namespace
}  // namespace ksweep::test
