// Near-far search (Davidson, Baxter, Garland and Owens, 2014), a form of delta-stepping (Meyer and
// Sanders, 2003). A round follows the waiting vertices within `delta` of the nearest one. A narrow
// window takes many rounds, and a wide one follows vertices whose distances will still fall.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ksweep/graph/csr.hpp>

#include "weights.hpp"

namespace ksweep::graph::sssp {

class Window {
 public:
  // What suits a device: about how many arcs a round should follow, and how many typical weights
  // the window may span to find them.
  struct RoundTarget {
    double arcs, weights;
  };

  // The arcs that a round followed, the arcs of the near vertices that it left waiting, and the
  // number of far vertices that it passed over.
  struct Load {
    EdgeIndex followed = 0, waiting = 0, far = 0;
  };

  Window(const Csr& graph, const WeightScale& weights, double delta, RoundTarget round_target)
      : is_fixed_(delta > 0),
        narrowest_(weights.lightest),
        usual_widest_(std::min(weights.typical * round_target.weights, double{widest})),
        wanted_arcs_(round_target.arcs) {
    const auto arcs = static_cast<double>(graph.arc_count);
    const double for_one_arc = weights.typical / (arcs / graph.vertex_count + 1);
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

  KSWEEP_HOST_DEVICE void adapt(Load load) {
    if (is_fixed_) return;
    const auto followed = static_cast<double>(load.followed);
    const auto waiting = static_cast<double>(load.waiting);
    const double arcs = std::max(followed, waiting);
    const double excess = arcs / (2 * wanted_at(width_, load));
    // Much near work was left undone, so a part of the front is falling behind.
    const bool lags = 8 * waiting > std::max(followed, wanted_arcs_);
    if (lags || excess > 2) {
      width_ = std::max(width_ / std::min(std::max(excess, 2.0), 16.0), narrowest_);
    } else if (arcs < wanted_at(2 * width_, load) && width_ < widest) {
      width_ *= 2;
    }
  }

 private:
  static constexpr double widest = 1e307;
  static constexpr double hardly_any_arcs = 1024;

  // A round looks at every far vertex, so the more there are, the more it should get done.
  KSWEEP_HOST_DEVICE double wanted_at(double width, Load load) const {
    return (width <= usual_widest_ ? wanted_arcs_ : hardly_any_arcs) +
           0.5 * static_cast<double>(load.far);
  }

  bool is_fixed_;
  double narrowest_, usual_widest_, wanted_arcs_, width_;
};

}  // namespace ksweep::graph::sssp
