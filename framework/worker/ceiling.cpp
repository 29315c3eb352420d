#include "worker/ceiling.hpp"

#include <algorithm>
#include <cmath>

namespace ksweep {
namespace {

// A small run's time is latency, which no ceiling describes.
bool is_large(double amount) { return std::isfinite(amount) && amount >= 1e7; }

double least_ms(double amount, const Limit& limit) {
  return limit.rate > 0 ? std::max(amount - limit.exempt, 0.0) / (limit.rate * limit.margin) * 1000
                        : 0;
}

double floor_seconds(const Ceiling& ceiling) {
  return ceiling.rate > 0 ? ceiling.amount / ceiling.rate : 0;
}

double least_ms_for_bytes(double bytes, Device& device) {
  const double through_cache = least_ms(bytes, device.limit(Resource::cache));
  return is_large(bytes) ? std::max(through_cache, least_ms(bytes, device.limit(Resource::memory)))
                         : through_cache;
}

// Operations are done in the type of the largest input.
Ceiling ceiling_of_flops(double flops, Arrays& arrays, double run_ms, Device& device) {
  const std::vector<GuardedArray*> inputs = arrays.inputs();
  const unsigned bytes =
      inputs.empty() ? 4 : std::ranges::max(inputs, {}, &GuardedArray::bytes)->element_bytes;
  if (bytes == 8) return {"fp64", device.limit(Resource::fp64).rate, flops / 2};
  const Ceiling plain{"fp32", device.limit(Resource::fp32).rate, flops};
  const Ceiling tensor{"tensor", device.limit(Resource::tensor).rate, flops};
  const bool is_beyond_plain = run_ms > 0 && run_ms < 900 * floor_seconds(plain);
  return tensor.rate > 0 && (bytes < 4 || is_beyond_plain) ? tensor : plain;
}

}  // namespace

Ceiling nearest_ceiling(const std::optional<Demand>& stated, const Work& work, Arrays& arrays,
                        const Outputs& answered, double run_ms, Device& device) {
  // A kernel need not read all of its input, so the arrays' bytes are only a yardstick.
  const double all_bytes =
      arrays.bytes_with_role(KSWEEP_ROLE_INPUT) + arrays.bytes_with_role(KSWEEP_ROLE_OUTPUT);
  const bool is_in_bytes = work.unit == "bytes";
  const Demand demand =
      stated.value_or(Demand{is_in_bytes ? work.amount : all_bytes, 0, !is_in_bytes});
  const bool is_in_flops = work.unit == "flop" || work.unit == "flops" || work.unit == "FLOP";
  const double flops = is_in_flops && demand.fp64_instructions == 0 ? work.amount : 0;

  std::vector<Ceiling> candidates{{}};
  const bool reads_less =
      demand.is_estimate && run_ms > 0 && run_ms < least_ms_for_bytes(demand.bytes, device);
  if (is_large(demand.bytes) && !reads_less) {
    candidates.push_back({"memory", device.limit(Resource::memory).rate, demand.bytes});
  }
  if (is_large(demand.fp64_instructions)) {
    candidates.push_back({"fp64", device.limit(Resource::fp64).rate, demand.fp64_instructions});
  }
  if (is_large(flops)) candidates.push_back(ceiling_of_flops(flops, arrays, run_ms, device));
  Ceiling nearest = std::ranges::max(candidates, {}, floor_seconds);

  double sure_bytes = 0;
  for (const GuardedArray* output : answered) {
    if (output->initial == nullptr) sure_bytes += static_cast<double>(output->bytes());
  }
  if (!demand.is_estimate) sure_bytes = std::max(sure_bytes, demand.bytes);
  nearest.impossible_ms = least_ms_for_bytes(sure_bytes, device);
  const auto heed = [&](double amount, Resource resource) {
    if (!is_large(amount) || (stated && stated->is_estimate)) return;
    nearest.impossible_ms =
        std::max(nearest.impossible_ms, least_ms(amount, device.limit(resource)));
  };
  heed(demand.fp64_instructions, Resource::fp64);
  heed(flops, is_large(flops) && device.limit(Resource::tensor).rate > 0 ? Resource::tensor
                                                                         : Resource::fp32);
  return nearest;
}

}  // namespace ksweep
