#include "ksweep/graph/device_graph.hpp"

namespace ksweep::graph {
namespace {

struct Uploaded : DeviceCsr {
  Uploaded(Run& run, const Graph& graph)
      : DeviceCsr{run.upload(graph.offset_array()), run.upload(graph.neighbour_array())} {}
};

}  // namespace

Csr upload_graph(Run& run, const Graph& graph) {
  if (const EdgeIndex* offsets = run.find_input(graph.offset_array()); offsets != nullptr) {
    return {offsets, run.find_input(graph.neighbour_array()), graph.vertex_count(),
            graph.neighbour_array().size()};
  }
  return run.shared<Uploaded>(run, graph).view();
}

}  // namespace ksweep::graph
