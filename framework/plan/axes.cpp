#include "plan/axes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace ksweep {
namespace {

constexpr std::int64_t most_threads = 4096;

void add_gpus(DeviceChoice& choice, const Written& given, const Machine& machine) {
  const std::string name = device_name(given);
  if (name != "all" && machine.gpus.empty()) {
    throw InputError(given.line,
                     fmt::format("the device '{}' was asked for, but there is no GPU: {}", name,
                                 machine.why_no_gpu));
  }
  TextList labels;
  for (const DeviceInfo& gpu : machine.gpus) {
    labels.push_back(gpu.label);
    if (name.starts_with("cuda:") && name != gpu.label) continue;
    if (std::ranges::count(choice.gpus, &gpu) == 0) choice.gpus.push_back(&gpu);
  }
  if (name.starts_with("cuda:") && std::ranges::count(labels, name) == 0) {
    throw InputError(given.line, fmt::format("there is no device '{}'; the GPUs here are {}", name,
                                             join(labels, ", ")));
  }
}

}  // namespace

std::string device_name(const Written& given) {
  std::string name = given.text();
  if (name == "cpu" || name == "gpu" || name == "all") return name;
  if (name.starts_with("cuda:")) {
    if (name.find('+') != std::string::npos) {
      throw InputError(given.line,
                       "this version does not run one trial on several GPUs; list "
                       "them apart, and they work in parallel");
    }
    const auto ordinal = to_integer(name.substr(5));
    if (ordinal && *ordinal >= 0) return fmt::format("cuda:{}", *ordinal);
  }
  throw InputError(given.line, fmt::format("unknown device '{}'; {}", name,
                                           suggest(name, {"cpu", "gpu", "all", "cuda:0"})));
}

DeviceChoice choose_devices(const Axis& devices, const Machine& machine) {
  DeviceChoice choice;
  const std::vector<Written> everything{{std::string("all")}};
  for (const Written& given : devices.values.empty() ? everything : devices.values) {
    const std::string name = device_name(given);
    choice.wants_cpu = choice.wants_cpu || name == "cpu" || name == "all";
    if (name == "cpu") continue;
    choice.wants_gpu = true;
    add_gpus(choice, given, machine);
  }
  return choice;
}

bool may_use_gpus(const Experiment& experiment) {
  return std::ranges::any_of(experiment.sweeps, [](const Sweep& sweep) {
    const auto& devices = sweep.devices.values;
    return devices.empty() ||
           std::ranges::any_of(devices, [](const Written& name) { return name.text() != "cpu"; });
  });
}

std::vector<Shape> check_shapes(const Axis& shapes) {
  if (shapes.values.empty()) return {Shape{}};
  std::vector<Shape> checked;
  for (const Written& given : shapes.values) {
    const auto shape = given.text() == "auto" ? Shape{} : parse_shape(given.text());
    if (!shape) {
      throw InputError(given.line,
                       fmt::format(R"({} must be a shape such as 256, "16x16" or "8x8x4", with )"
                                   R"(every side at least 1, or "auto"; not {})",
                                   shapes.name, to_json(given.value)));
    }
    checked.push_back(*shape);
  }
  return checked;
}

std::vector<unsigned> check_threads(const Axis& threads, const Machine& machine) {
  if (threads.values.empty()) return {machine.cpu.processors};
  std::vector<unsigned> checked;
  for (const Written& given : threads.values) {
    const auto count = given.text() == "all" ? machine.cpu.processors : to_integer(given.value);
    if (!count || *count < 1 || *count > most_threads) {
      throw InputError(given.line, fmt::format(R"(threads must be from 1 to {}, or "all"; not {})",
                                               most_threads, to_json(given.value)));
    }
    checked.push_back(static_cast<unsigned>(*count));
  }
  return checked;
}

std::string launch_limit(const Shape& block, const Shape& grid) {
  if (block.volume() > 1024) {
    return fmt::format("the block {} has {:.0f} threads; a GPU allows 1024", to_text(block),
                       block.volume());
  }
  if (block.z > 64) {
    return fmt::format("the block {} has z = {}; a GPU allows 64", to_text(block), block.z);
  }
  if (grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535) {
    return fmt::format("the grid {} is too large; a GPU allows 2^31-1 in x, and 65535 in y and z",
                       to_text(grid));
  }
  return "";
}

}  // namespace ksweep
