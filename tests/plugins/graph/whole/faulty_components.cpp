// Variants that know the answer for a graph of the edges 0-1, 2-3, ..., and then spoil it.
#include "components/components.hpp"

namespace ksweep::graph::components {

void add_afforest(Kernel<Problem>& /*kernel*/) {}
void add_simple(Kernel<Problem>& /*kernel*/) {}

void add_openmp(Kernel<Problem>& kernel) {
  using Labels = std::span<Vertex>;
  const auto add = [&](const char* name, void (*spoil)(Labels labels, Vertex poison)) {
    kernel.cpu(name, [=](Problem& problem, Run& /*run*/) {
      const Labels labels = problem.labels.host;
      const Vertex poison = labels[0];
      for (Vertex v = 0; v < labels.size(); ++v) labels[v] = v / 2;
      spoil(labels, poison);
    });
  };
  add("right", [](Labels, Vertex) {});
  add("split", [](Labels labels, Vertex) { labels[3] = 6; });
  add("merged", [](Labels labels, Vertex) { labels[4] = labels[5] = labels[0]; });
  add("swapped", [](Labels labels, Vertex) { std::swap(labels[1], labels[3]); });
  add("unwritten", [](Labels labels, Vertex poison) { labels.back() = poison; });
}

}  // namespace ksweep::graph::components
