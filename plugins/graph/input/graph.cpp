#include "ksweep/graph/graph.hpp"

#include <algorithm>

namespace ksweep::graph {

Vertex Graph::max_degree() const {
  Vertex highest = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) highest = std::max(highest, degree(v));
  return highest;
}

}  // namespace ksweep::graph
