// Disjoint sets that all threads may change at once, without locks (Anderson and Woll, 1991). A
// root is hung under a smaller root, so each set's root is its least member.
#pragma once

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

class UnionFind {
 public:
  __device__ explicit UnionFind(Vertex* parents) : parents_(parents) {}

  // A barrier must separate this from any use of `v`.
  __device__ void make_set(Vertex v) const { parents_[v] = v; }

  // Halves the path as it goes. Racing stores do no harm, for each of them writes an ancestor.
  __device__ Vertex find(Vertex v) const {
    for (;;) {
      const Vertex parent = parents_[v];
      const Vertex grandparent = parents_[parent];
      if (grandparent == parent) return parent;
      parents_[v] = grandparent;
      v = grandparent;
    }
  }

  __device__ void unite(Vertex a, Vertex b) const {
    for (;;) {
      a = find(a);
      b = find(b);
      const Vertex larger = max(a, b);
      if (a == b || atomicCAS(const_cast<Vertex*>(&parents_[larger]), larger, min(a, b)) == larger)
        return;
    }
  }

 private:
  volatile Vertex* parents_;  // a copy in the L1 cache could be stale
};

}  // namespace ksweep::graph
