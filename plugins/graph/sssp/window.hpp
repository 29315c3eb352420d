// Near-far search (Davidson, Baxter, Garland and Owens, 2014), a form of delta-stepping (Meyer and
// Sanders, 2003). A round follows the waiting vertices within `delta` of the nearest one. A narrow
// window takes many rounds, and a wide one follows vertices whose distances will still fall.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ksweep/graph/csr.hpp>

#include "sssp.hpp"

namespace ksweep::graph::sssp {

class Window {
 public:
  // What suits a device: about how many arcs a round should follow, and how many typical weights
  // the window may span to find them.
  struct Appetite {
    double arcs, weights;
  };

  Window(const Problem& problem, double delta, Appetite appetite)
      : is_fixed_(delta > 0),
        narrowest_(problem.weights.lightest),
        usual_widest_(std::min(problem.weights.typical * appetite.weights, widest)),
        wanted_arcs_(appetite.arcs) {
    const auto arcs = static_cast<double>(problem.graph.neighbour_array().size());
    const double for_one_arc = problem.weights.typical / (arcs / problem.graph.vertex_count() + 1);
    width_ = is_fixed_             ? delta
             : arcs < wanted_arcs_ ? usual_widest_
                                   : std::max(for_one_arc, narrowest_);
  }

  KSWEEP_HOST_DEVICE double last_due(double nearest) const { return nearest + width_; }
  KSWEEP_HOST_DEVICE std::uint32_t last_due(std::uint32_t nearest) const {
    const double end = nearest + width_;
    if (end >= UINT32_MAX) return UINT32_MAX;
    const auto last = static_cast<std::uint32_t>(end);
    return last == end && last > nearest ? last - 1 : last;
  }

  // Takes the arcs that a round followed, and those of the near vertices that it left waiting.
  KSWEEP_HOST_DEVICE void adapt(EdgeIndex followed, EdgeIndex waiting) {
    if (is_fixed_) return;
    const auto load = static_cast<double>(followed > waiting ? followed : waiting);
    if (load < wanted_at(2 * width_)) {
      if (width_ < widest) width_ *= 2;
    } else if (const double excess = load / (2 * wanted_at(width_)); excess > 2) {
      width_ /= excess < 16 ? excess : 16;
      if (width_ < narrowest_) width_ = narrowest_;
    }
  }

 private:
  static constexpr double widest = 1e307;

  // Only rounds that are all but empty widen it past the usual.
  KSWEEP_HOST_DEVICE double wanted_at(double width) const {
    return width <= usual_widest_ ? wanted_arcs_ : 1024;
  }

  bool is_fixed_;
  double narrowest_, usual_widest_, wanted_arcs_, width_;
};

}  // namespace ksweep::graph::sssp
