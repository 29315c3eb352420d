// The points that a sweep spans for one variant.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "plan/axes.hpp"
#include "plan/filter.hpp"
#include "plan/offers.hpp"
#include "plan/params.hpp"

namespace ksweep {

struct ParamAxis {
  std::string name;
  std::shared_ptr<const std::vector<ParamValue>> values;
  ParamScope scope;             // for the plugin
  ParamScope scope_in_ranking;  // differs under an alias, and for code
  bool is_unsettled = false;    // holds a default that the plugin may replace
};

class SweepSpace {
 public:
  // One space for each of the sweep's variants that fits a device asked for. Throws InputError.
  static std::vector<SweepSpace> of(const Sweep& sweep, const Catalog& catalog,
                                    const Machine& machine, ParamChecker& checker,
                                    GpuGroups& groups);

  const Sweep& sweep() const { return *sweep_; }
  const Offer& offer() const { return offer_; }
  // As when "all" finds no GPU for a GPU variant.
  bool lacks_gpu() const { return lacks_gpu_; }
  // Whether the variant cannot be split over the GPUs or ranks that some points ask for.
  bool lacks_splitting() const { return lacks_splitting_; }
  // The fewest and the most at any point.
  std::pair<std::size_t, std::size_t> device_counts() const;
  const std::vector<ParamAxis>& params() const { return params_; }
  // Before `where`, for one device.
  double size() const;

  // Calls `visit` at each point, which the functions below then describe.
  void walk(const std::function<void()>& visit);
  std::span<const std::size_t> param_indices() const { return {at_.data(), params_.size()}; }
  const ParamValue& value(std::size_t param) const { return (*params_[param].values)[at_[param]]; }
  Shape block() const;
  Shape grid() const;
  unsigned threads() const;
  unsigned ranks() const;
  const Devices& devices() const { return devices_.at(ranks()); }
  bool passes_where(const DeviceInfo& device) const {
    return passes_where(device.label, threads());
  }
  // The same on every machine: the GPU is taken for cuda:0, and "all" threads for unknown.
  bool passes_where_on_any_machine() const;

 private:
  struct Shared;
  // Axes that move together. Parameters come first in the numbering, then block, grid, threads
  // and ranks.
  struct Group {
    std::vector<std::size_t> axes;
    std::size_t length;
  };

  void choose_params(const std::vector<Offer>& ranked_with, ParamChecker& checker);
  void choose_devices(const DeviceChoice& choice, GpuGroups& groups);
  void form_groups();
  bool has_all_threads() const;
  bool passes_where(const std::string& device, unsigned thread_count) const;

  const Sweep* sweep_ = nullptr;
  std::shared_ptr<Shared> shared_;
  Offer offer_{};
  const Machine* machine_ = nullptr;
  std::map<unsigned, Devices> devices_;  // for each number of ranks
  bool lacks_gpu_ = false;
  bool lacks_splitting_ = false;
  std::vector<ParamAxis> params_;
  std::vector<Group> groups_;
  std::vector<std::size_t> at_;
  std::vector<int> param_of_column_;  // -1 where the variant lacks the parameter
};

}  // namespace ksweep
