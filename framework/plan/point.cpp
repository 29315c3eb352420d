#include "plan/point.hpp"

#include "core/json.hpp"

namespace ksweep {
namespace {

using Launch = SweepSpace::Launch;

// FNV-1a, since the names are short and this runs for every point.
Key key_of(std::string_view name) {
  Key key = 0xCBF29CE484222325;
  for (const unsigned char byte : name) key = (key ^ byte) * 0x100000001B3;
  return key;
}

Key key_of(const Shape& shape) { return mixed(Key{shape.x} << 32 | shape.y, shape.z); }

template <class Part>
Key sum_over_params(const SweepSpace& space, const Coordinates& at, Part part) {
  Key sum = 0;
  for (std::size_t i = 0; i < space.params().size(); ++i)
    sum += part(space.params()[i], space.value(i, at));
  return sum;
}

Key key_without_threads(const SweepSpace& space, const Coordinates& at) {
  Key key = sum_over_params(space, at,
                            [](const ParamAxis&, const ParamValue& value) { return value.hash; });
  for (const Key more : {key_of(space.kernel_name()), key_of(space.variant_name()),
                         key_of(space.block(at)), key_of(space.grid(at)), Key{space.ranks(at)}}) {
    key = mixed(key, more);
  }
  return key;
}

// Of one axis. The threads are left for a second look.
Key launch_key(const SweepSpace& space, std::size_t axis, const Shape& block, const Shape& grid,
               unsigned ranks) {
  if (axis == space.axis_of(Launch::block)) return mixed(1, key_of(block));
  if (axis == space.axis_of(Launch::grid)) return mixed(2, key_of(grid));
  return axis == space.axis_of(Launch::ranks) ? mixed(3, ranks) : 0;
}

}  // namespace

// The finisher of SplitMix64.
Key mixed(Key key, std::uint64_t more) {
  key = key * 0x9E3779B97F4A7C15 + more + 1;
  key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9;
  key = (key ^ key >> 27) * 0x94D049BB133111EB;
  return key ^ key >> 31;
}

Point::Point(const SweepSpace& space, Coordinates at, const DeviceInfo& device)
    : space(&space),
      at(std::move(at)),
      device(&device),
      key(mixed(mixed(key_without_threads(space, this->at), threads()), key_of(device.label))) {}

std::string Point::params_json() const {
  std::string json = "{";
  for (std::size_t i = 0; i < space->params().size(); ++i) {
    json.append(i > 0 ? "," : "").append(space->value(i, at).json_member);
  }
  return json += '}';
}

std::string Point::params_text() const {
  std::string text;
  for (std::size_t i = 0; i < space->params().size(); ++i) {
    text.append(i > 0 ? " " : "")
        .append(space->params()[i].name)
        .append("=")
        .append(to_text(space->value(i, at).written));
  }
  return text;
}

Key problem_key(const SweepSpace& space, const Coordinates& at) {
  return mixed(key_of(space.kernel_name()),
               sum_over_params(space, at, [](const ParamAxis& param, const ParamValue& value) {
                 return param.scope_in_ranking == ParamScope::problem ? value.identity_hash : 0;
               }));
}

Key question_key(const SweepSpace& space, const Coordinates& at) {
  return mixed(problem_key(space, at),
               sum_over_params(space, at, [](const ParamAxis& param, const ParamValue& value) {
                 return param.scope_in_ranking == ParamScope::answer ? value.identity_hash : 0;
               }));
}

Key portable_key(const SweepSpace& space, const Coordinates& at) {
  return mixed(key_without_threads(space, at), space.threads_asked(at));
}

Key rivalry_key(const Point& point) {
  return mixed(mixed(question_key(*point.space, point.at), point.ranks()),
               key_of(point.device->label));
}

Key build_key(const Point& point) {
  return mixed(
      reinterpret_cast<std::uintptr_t>(point.space->offer().kernel),
      sum_over_params(*point.space, point.at, [](const ParamAxis& param, const ParamValue& value) {
        if (param.scope != ParamScope::problem) return Key{0};
        return mixed(value.file.empty() ? value.hash : key_of(param.name) + key_of(value.file),
                     param.is_unsettled ? 1 : 0);
      }));
}

Address address_of(const Point& point) {
  const SweepSpace& space = *point.space;
  Address address{space.kernel_name(), space.variant_name(), {},
                  point.device->label, point.block(),        point.grid(),
                  point.threads(),     point.ranks()};
  for (std::size_t i = 0; i < space.params().size(); ++i) {
    address.params.emplace(space.params()[i].name, space.value(i, point.at).written);
  }
  return address;
}

PointFinder::PointFinder(const SweepSpace& space) : space_(&space) {
  for (const SweepSpace::Dimension& dimension : space.dimensions()) {
    Coordinates at(space.dimensions().size());
    std::uint32_t& index = at[indices_.size()];
    auto& indices = indices_.emplace_back();
    for (; index < dimension.length; ++index) {
      Key sum = 0;
      for (const std::size_t axis : dimension.axes) {
        sum += axis < space.params().size()
                   ? space.value(axis, at).hash
                   : launch_key(space, axis, space.block(at), space.grid(at), space.ranks(at));
      }
      indices.emplace_back(sum, index);
    }
    std::ranges::sort(indices);
  }
}

std::vector<Point> PointFinder::find(const Address& address) const {
  const SweepSpace& space = *space_;
  const std::vector<ParamAxis>& params = space.params();
  if (!std::ranges::equal(address.params, params, {}, &Values::value_type::first, &ParamAxis::name))
    return {};
  std::vector<Key> hashes;
  for (const auto& [name, value] : address.params) {
    const ParamAxis& param = params[hashes.size()];
    hashes.push_back(ParamValue(name, value).hash);
    if (param.values->size() == 1 && !param.is_unsettled &&
        param.values->front().hash != hashes.back())
      return {};
  }
  Coordinates at;
  std::vector<std::uint32_t> thread_indices;
  const std::vector<std::size_t> of_threads = space.dimensions_of(space.axis_of(Launch::threads));
  for (const SweepSpace::Dimension& dimension : space.dimensions()) {
    Key sum = 0;
    for (const std::size_t axis : dimension.axes) {
      sum += axis < params.size()
                 ? hashes[axis]
                 : launch_key(space, axis, address.block, address.grid, address.ranks);
    }
    const auto fitting = std::ranges::equal_range(indices_[at.size()], sum, {},
                                                  &std::pair<Key, std::uint32_t>::first);
    if (fitting.empty()) return {};
    if (of_threads == std::vector{at.size()}) {
      for (const auto& entry : fitting) thread_indices.push_back(entry.second);
    }
    at.push_back(fitting.front().second);
  }
  const auto device = std::ranges::find(space.devices(at), address.device, &DeviceInfo::label);
  if (device == space.devices(at).end() || space.block(at) != address.block ||
      space.grid(at) != address.grid || space.ranks(at) != address.ranks) {
    return {};
  }
  std::vector<Point> points;
  if (thread_indices.empty()) points.emplace_back(space, at, **device);
  for (const std::uint32_t index : thread_indices) {
    at[of_threads[0]] = index;
    if (space.threads(at) == address.threads) return {Point(space, at, **device)};
    points.emplace_back(space, at, **device);
  }
  return points;
}

}  // namespace ksweep
