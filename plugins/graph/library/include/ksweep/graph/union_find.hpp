// Disjoint sets that all threads of a GPU or a CPU may change at once, without locks (Anderson and
// Woll, 1991). A root is hung under a smaller root, so each set's root is its least member.
#pragma once

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

// With `is_fresh` false, a GPU reads parents through its L1 cache, so that the root of a huge set
// is no bottleneck. Until the next grid barrier, find() may then return a former root. unite() is
// right all the same: a former parent is still in the set, and the swap tells the truth.
template <bool is_fresh>
class BasicUnionFind {
 public:
  KSWEEP_HOST_DEVICE explicit BasicUnionFind(Vertex* parents) : parents_(parents) {}

  // A barrier must separate these from any use of `v`. `parent` must not be above `v`.
  KSWEEP_HOST_DEVICE void make_set(Vertex v) const { parents_[v] = v; }
  KSWEEP_HOST_DEVICE void start_under(Vertex v, Vertex parent) const { parents_[v] = parent; }

  // Halves the path as it goes. Racing stores do no harm, for each of them writes an ancestor.
  KSWEEP_HOST_DEVICE Vertex find(Vertex v) const {
    for (;;) {
      const Vertex parent = parent_of(v);
      const Vertex grandparent = parent_of(parent);
      if (grandparent == parent) return parent;
      set_parent(v, grandparent);
      v = grandparent;
    }
  }

  // For when all vertices do this at once, and none unites. Each jumps as far as the others have
  // got, so even a chain through the whole graph takes only a logarithm of steps.
  KSWEEP_HOST_DEVICE void jump_to_root(Vertex v) const {
    for (Vertex parent = parent_of(v); parent != v;) {
      const Vertex next = parent_of<true>(parent);
      if (next == parent) return;
      set_parent(v, parent = next);
    }
  }

  // Many swaps of one word take turns, whereas reads do not. Where most would fail, look first.
  template <bool looks_first = false>
  KSWEEP_HOST_DEVICE void unite(Vertex a, Vertex b) const {
    for (;;) {
      a = find(a);
      b = find(b);
      if (a == b) return;
      const Vertex larger = a < b ? b : a;
      b = a < b ? a : b;
      a = looks_first ? parent_of<true>(larger) : larger;
      if (a == larger) a = hang_if_root(larger, b);
      if (a == larger) return;
    }
  }

 private:
  template <bool fresh = is_fresh>
  KSWEEP_HOST_DEVICE Vertex parent_of(Vertex v) const {
#ifdef __CUDA_ARCH__
    return fresh ? *static_cast<volatile Vertex*>(parents_ + v) : __ldca(parents_ + v);
#else
    return __atomic_load_n(parents_ + v, __ATOMIC_RELAXED);
#endif
  }

  KSWEEP_HOST_DEVICE void set_parent(Vertex v, Vertex parent) const {
#ifdef __CUDA_ARCH__
    *static_cast<volatile Vertex*>(parents_ + v) = parent;
#else
    __atomic_store_n(parents_ + v, parent, __ATOMIC_RELAXED);
#endif
  }

  // Returns the parent that `v` had.
  KSWEEP_HOST_DEVICE Vertex hang_if_root(Vertex v, Vertex parent) const {
#ifdef __CUDA_ARCH__
    return atomicCAS(parents_ + v, v, parent);
#else
    __atomic_compare_exchange_n(parents_ + v, &v, parent, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return v;
#endif
  }

  Vertex* parents_;
};

class UnionFind : public BasicUnionFind<true> {
 public:
  using BasicUnionFind::BasicUnionFind;
};
using CachedUnionFind = BasicUnionFind<false>;

}  // namespace ksweep::graph
