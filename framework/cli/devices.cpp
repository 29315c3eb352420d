#include <cmath>

#include "cli/common.hpp"
#include "runner/discovery.hpp"

namespace ksweep {
namespace {

int show_devices(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Machine machine = survey_machine(true).machine;
  TableWriter table(
      stdout, format,
      {"device", "name", "architecture", "processors", "memory_gib", "driver", "uuid"});
  table.hide_empty_columns();
  table.fit({.optional = {"driver"}, .note = "uuid"});
  const auto add = [&](const DeviceInfo& device) {
    table.add({device.label, device.model, device.architecture, std::int64_t{device.processors},
               std::round(static_cast<double>(device.memory_bytes) / 0x1p30 * 10) / 10,
               device.is_gpu() ? Cell(machine.driver) : Cell(),
               device.is_gpu() ? Cell(device.uuid) : Cell()});
  };
  add(machine.cpu);
  for (const DeviceInfo& gpu : machine.gpus) add(gpu);
  table.finish();
  if (machine.gpus.empty()) tell("no GPU: " + machine.why_no_gpu);
  return exit_ok;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .operands = "",
          .summary = "Show the CPU and the GPUs, or why there is no GPU.",
          .examples = "ksweep devices\nksweep devices --format json",
          .options = {format_option},
          .run = show_devices};
}

}  // namespace ksweep
