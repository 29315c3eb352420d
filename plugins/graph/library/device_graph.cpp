#include "ksweep/graph/device_graph.hpp"

#include <utility>

namespace ksweep::graph {
namespace {

struct Uploaded {
  DeviceCsr csr;
  double ms = 0;
  bool has_been_used = false;

  Uploaded(Run& run, const Graph& graph) {
    Phase upload = run.phase("upload");
    csr.offsets = run.upload(graph.offset_array());
    csr.targets = run.upload(graph.neighbour_array());
    ms = upload.end();
  }
};

}  // namespace

Csr upload_graph(Run& run, const Graph& graph) {
  auto& uploaded = run.shared<Uploaded>(run, graph);
  if (std::exchange(uploaded.has_been_used, true)) {
    run.host()->add_phase(run.host(), "upload", uploaded.ms);
  }
  return uploaded.csr.view();
}

}  // namespace ksweep::graph
