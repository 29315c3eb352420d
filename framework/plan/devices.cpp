#include "plan/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_gpus_in_trial = 64;

// None for "cpu", "gpu" and "all".
std::vector<int> named_gpus(const std::string& name) {
  std::vector<int> ordinals;
  for (const std::string& member : split(name, '+')) {
    if (member.starts_with("cuda:")) ordinals.push_back(std::stoi(member.substr(5)));
  }
  return ordinals;
}

DeviceChoice::Gpus find_gpus(const Written& given, const Machine& machine) {
  const std::string name = device_name(given);
  if (name != "all" && machine.gpus.empty()) {
    throw InputError(given.line,
                     fmt::format("the device '{}' was asked for, but there is no GPU: {}", name,
                                 machine.why_no_gpu));
  }
  Devices all;
  TextList labels;
  for (const DeviceInfo& gpu : machine.gpus) {
    all.push_back(&gpu);
    labels.push_back(gpu.label);
  }
  Devices named;
  for (const int ordinal : named_gpus(name)) {
    const auto found = std::ranges::find(all, ordinal, &DeviceInfo::ordinal);
    if (found == all.end()) {
      throw InputError(given.line, fmt::format("there is no device 'cuda:{}'; the GPUs here are {}",
                                               ordinal, join(labels, ", ")));
    }
    named.push_back(*found);
  }
  return {named.empty() ? all : named, named.empty()};
}

// Histories follow a model, so it tells one GPU named twice from two.
std::string model_of(const Devices& distinct, std::size_t parts) {
  TextList models;
  for (const DeviceInfo* gpu : distinct) models.push_back(gpu->model);
  const bool are_alike = std::ranges::count(models, models.front()) == std::ssize(models);
  const std::string model = are_alike && models.size() > 1
                                ? fmt::format("{} x {}", models.size(), models.front())
                                : join(models, " + ");
  return parts == distinct.size() ? model : fmt::format("{} in {} parts", model, parts);
}

const DeviceInfo* as_one_device(const Devices& members, GpuGroups& groups) {
  if (members.size() == 1) return members.front();
  DeviceInfo group = *members.front();
  Devices distinct;
  TextList labels;
  TextList uuids;
  for (const DeviceInfo* gpu : members) {
    if (std::ranges::count(distinct, gpu) == 0) distinct.push_back(gpu);
    labels.push_back(gpu->label);
    uuids.push_back(gpu->uuid);
    group.members.push_back(gpu->ordinal);
  }
  group.label = join(labels, "+");
  group.uuid = join(uuids, "+");
  group.model = model_of(distinct, members.size());
  return &groups.try_emplace(group.label, group).first->second;
}

}  // namespace

std::string device_name(const Written& given) {
  std::string name = given.text();
  if (name == "cpu" || name == "gpu" || name == "all") return name;
  TextList members = split(name, '+');
  if (members.size() > most_gpus_in_trial) {
    throw InputError(given.line, fmt::format("a trial uses at most {} GPUs in one process; for "
                                             "more, use ranks",
                                             most_gpus_in_trial));
  }
  for (std::string& member : members) {
    const std::string own(trim(member));
    const std::int64_t ordinal =
        own.starts_with("cuda:") ? to_integer(own.substr(5)).value_or(-1) : -1;
    if (ordinal < 0 || ordinal > INT_MAX) {
      throw InputError(
          given.line,
          fmt::format("unknown device '{}'; {}", name,
                      members.size() > 1 ? "name each GPU of a trial, as in \"cuda:0+cuda:1\""
                                         : suggest(name, {"cpu", "gpu", "all", "cuda:0"})));
    }
    member = fmt::format("cuda:{}", ordinal);
  }
  return join(members, "+");
}

DeviceChoice read_devices(const Axis& devices, const Machine& machine) {
  DeviceChoice choice;
  const std::vector<Written> everything{{std::string("all")}};
  for (const Written& given : devices.values.empty() ? everything : devices.values) {
    const std::string name = device_name(given);
    choice.wants_cpu = choice.wants_cpu || name == "cpu" || name == "all";
    if (name == "cpu") continue;
    choice.wants_gpu = true;
    DeviceChoice::Gpus gpus = find_gpus(given, machine);
    if (!gpus.members.empty()) choice.gpus.push_back(std::move(gpus));
  }
  return choice;
}

unsigned ranks_on_node(const Machine& machine, unsigned ranks) {
  return (ranks + machine.nodes - 1) / machine.nodes;
}

Devices gpus_for(const DeviceChoice& choice, unsigned ranks, const Machine& machine,
                 GpuGroups& groups) {
  const std::size_t takers = ranks_on_node(machine, ranks);
  Devices devices;
  const auto add = [&](const DeviceInfo* device) {
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  };
  for (DeviceChoice::Gpus gpus : choice.gpus) {
    if (ranks > 1 && gpus.members.size() > takers) gpus.members.resize(takers);
    if (ranks == 1 && gpus.are_apart) {
      std::ranges::for_each(gpus.members, add);
    } else {
      add(as_one_device(gpus.members, groups));
    }
  }
  return devices;
}

std::vector<DeviceInfo> promised_gpus(std::size_t count) {
  std::vector<DeviceInfo> gpus(std::min(count, most_gpus_in_trial));
  for (int i = 0; DeviceInfo & gpu : gpus) {
    gpu.ordinal = i++;
    gpu.label = fmt::format("cuda:{}", gpu.ordinal);
  }
  return gpus;
}

bool is_only_promised(const DeviceInfo& device) { return device.is_gpu() && device.model.empty(); }

bool may_use_gpus(const Experiment& experiment) {
  return std::ranges::any_of(experiment.sweeps, [](const Sweep& sweep) {
    const auto& devices = sweep.devices.values;
    return devices.empty() ||
           std::ranges::any_of(devices, [](const Written& name) { return name.text() != "cpu"; });
  });
}

}  // namespace ksweep
