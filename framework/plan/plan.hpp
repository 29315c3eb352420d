// One shard of an experiment's validated trials. It points into the experiment, the catalog and the
// machine.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <unordered_set>

#include "plan/shard.hpp"
#include "plan/trial_maker.hpp"

namespace ksweep {

// Where some trials run.
struct Placement {
  const VariantInfo* variant;
  const DeviceInfo* device;
  unsigned threads;
  unsigned ranks;

  bool is_on_gpu() const { return device->is_gpu(); }
  // What reports its own time, as an external program does, may run anywhere.
  bool may_use_gpu() const { return is_on_gpu() || variant->reports_time; }
  auto operator<=>(const Placement&) const = default;
};

struct Plan {
  std::deque<SweepSpace> spaces;
  GpuGroups gpu_groups;
  Shard shard;
  // Under a budget a large matrix is not listed. Searches then sample the spaces, and a point's key
  // gives its shard.
  bool is_listed = true;
  std::vector<Point> points;     // in the experiment's order, if they are listed
  std::unordered_set<Key> keys;  // of those
  std::vector<Region> regions;   // of each space, if they are not
  double size = 0;               // of an unlisted matrix: of all shards
  bool is_size_exact = true;     // or else an upper bound
  std::set<Placement> placements;
  unsigned cores = 1;

  TextList notes;                    // what was left out, and why
  std::size_t filled_shards = 1;     // the split leaves nothing to those after these
  std::set<std::size_t> gpu_shards;  // of a split into several, those that may use a GPU
  std::string split;                 // equal for shards that divide the same points alike

  std::unique_ptr<TrialMaker> maker;
  std::map<std::pair<std::string, std::string>, std::vector<PointFinder>>
      finders;  // by kernel and variant

  // Whether it is a trial, and this shard's.
  bool has(const Point& point) const;
  // Those of its points that may be the trial at this address.
  std::vector<Point> find(const Address& address) const;
  // From any thread. It lasts as long as the plan.
  const Trial& trial(const Point& point) const;
  // Of all shards. Under a budget only some, and searches add others.
  std::deque<Problem>& problems() const { return maker->problems(); }
  // The content hash of each file that any parameter names.
  std::map<std::string, std::string> files() const;
};

}  // namespace ksweep
