// The file that a writer fills, gzipped if its name says so.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ksweep/graph/graph.hpp"
#include "support/atomic_file.hpp"

namespace ksweep::graph {

class Output {
 public:
  explicit Output(const std::string& path);

  void write(std::string_view bytes);

  // Writes, in order, what print(v, text) appends for each vertex; printing runs on all cores.
  void write_vertices(const Graph& graph, const std::function<void(Vertex, std::string&)>& print);

  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
  bool gzipped_;
};

}  // namespace ksweep::graph
