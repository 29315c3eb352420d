// The points that a sweep spans for one variant. Axes that move together form a dimension.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "plan/axes.hpp"
#include "plan/offers.hpp"
#include "plan/params.hpp"
#include "plan/restriction.hpp"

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
  // Adds a space for each of the sweep's variants that fits a device asked for. Throws InputError.
  static void add_all(std::deque<SweepSpace>& spaces, const Sweep& sweep, const Catalog& catalog,
                      const Machine& machine, ParamChecker& checker, GpuGroups& groups);

  const Sweep& sweep() const { return *sweep_; }
  const Offer& offer() const { return offer_; }
  // As they are stored: the alias, if the sweep has one.
  const std::string& kernel_name() const;
  const std::string& variant_name() const;
  // As when "all" finds no GPU for a GPU variant.
  bool lacks_gpu() const { return lacks_gpu_; }
  // Whether the variant cannot be split over the GPUs or ranks that some points ask for.
  bool lacks_splitting() const { return lacks_splitting_; }
  // For each number of ranks.
  const std::map<unsigned, Devices>& all_devices() const { return devices_; }
  // In the order of their names.
  const std::vector<ParamAxis>& params() const { return params_; }

  // Parameters come first in the numbering of axes, and then these.
  enum class Launch { block, grid, threads, ranks };
  struct Dimension {
    std::vector<std::size_t> axes;
    std::size_t length;
    bool is_of_question = false;  // so the trials along it do not compete
  };
  // Only those with several values, in the order in which trials are listed.
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  std::vector<std::size_t> dimensions_of(std::size_t axis) const;
  std::size_t axis_of(Launch launch) const {
    return params_.size() + static_cast<std::size_t>(launch);
  }

  const ParamValue& value(std::size_t param, const Coordinates& at) const {
    return (*params_[param].values)[index(param, at)];
  }
  Shape block(const Coordinates& at) const;
  Shape grid(const Coordinates& at) const;
  unsigned threads(const Coordinates& at) const;
  // The same on every machine: 0 for "all".
  unsigned threads_asked(const Coordinates& at) const;
  unsigned ranks(const Coordinates& at) const;
  const Devices& devices(const Coordinates& at) const { return devices_.at(ranks(at)); }

  const Restriction& restriction() const { return *restriction_; }
  // By the conditions that depend on the machine.
  bool passes_on(const DeviceInfo& device, const Coordinates& at) const {
    return restriction_->allows_at(at, {device.label, threads(at)});
  }
  // The same with the GPU taken for cuda:0, and "all" threads for unknown.
  bool passes_on_any_machine(const Coordinates& at) const;

 private:
  struct Shared;
  static constexpr std::size_t no_dimension = -1;

  void choose_params(const std::vector<Offer>& ranked_with, ParamChecker& checker);
  void choose_devices(const DeviceChoice& choice, GpuGroups& groups);
  void form_dimensions();
  Restriction::Binding binding_of(const std::string& name) const;
  std::size_t index(std::size_t axis, const Coordinates& at) const {
    return dimension_of_axis_[axis] == no_dimension ? 0 : at[dimension_of_axis_[axis]];
  }

  const Sweep* sweep_ = nullptr;
  std::shared_ptr<Shared> shared_;
  Offer offer_{};
  const Machine* machine_ = nullptr;
  std::map<unsigned, Devices> devices_;
  bool lacks_gpu_ = false;
  bool lacks_splitting_ = false;
  std::vector<ParamAxis> params_;
  std::vector<Dimension> dimensions_;
  std::vector<std::size_t> dimension_of_axis_;
  std::unique_ptr<Restriction> restriction_;
};

}  // namespace ksweep
