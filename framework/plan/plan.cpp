#include "plan/plan.hpp"

namespace ksweep {
namespace {

bool passes_where(const Point& point) {
  return point.space->restriction().allows_anywhere(point.at) &&
         point.space->passes_on(*point.device, point.at);
}

std::vector<Point> points_at(const Address& address, const Plan& plan) {
  std::vector<Point> points;
  const auto finders = plan.finders.find({address.kernel, address.variant});
  if (finders == plan.finders.end()) return points;
  for (const PointFinder& finder : finders->second) {
    std::ranges::copy_if(finder.find(address), std::back_inserter(points), passes_where);
  }
  return points;
}

}  // namespace

bool Plan::has(const Point& point) const {
  if (is_listed) return keys.contains(point.key);
  return portable_key(*point.space, point.at) % shard.count == shard.index && passes_where(point);
}

std::vector<Point> Plan::find(const Address& address) const {
  std::vector<Point> found = points_at(address, *this);
  std::erase_if(found, [this](const Point& point) { return !has(point); });
  return found;
}

const Trial& Plan::trial(const Point& point) const {
  return maker->trial(point.key, [&] {
    const bool may_overlap =
        finders.at({point.space->kernel_name(), point.space->variant_name()}).size() > 1;
    std::vector<Point> twins =
        may_overlap ? points_at(address_of(point), *this) : std::vector<Point>();
    std::erase_if(twins, [&](const Point& twin) { return twin.key != point.key; });
    twins.push_back(point);
    return twins;
  });
}

std::map<std::string, std::string> Plan::files() const {
  std::map<std::string, std::string> hashes;
  for (const SweepSpace& space : spaces) {
    for (const ParamAxis& param : space.params()) {
      for (const ParamValue& value : *param.values) {
        if (!value.file.empty()) hashes[value.file] = value.content;
      }
    }
  }
  return hashes;
}

}  // namespace ksweep
