#include "worker/ceiling.hpp"

#include <algorithm>
#include <cmath>

namespace ksweep {
namespace {

bool is_large(double amount) { return std::isfinite(amount) && amount >= 1e7; }

Ceiling ceiling_of(const char* name, double amount, const Limit& limit) {
  if (limit.rate <= 0) return {};
  return {name, limit.rate, amount,
          std::max(amount - limit.exempt, 0.0) / (limit.rate * limit.margin) * 1000};
}

double floor_seconds(const Ceiling& ceiling) {
  return ceiling.name.empty() ? 0 : ceiling.amount / ceiling.rate;
}

}  // namespace

bool is_worth_a_ceiling(const Demand& demand) {
  return is_large(demand.bytes) || is_large(demand.fp64_instructions);
}

Ceiling nearest_ceiling(const Demand& demand, Device& device) {
  Ceiling memory;
  Ceiling arithmetic;
  if (is_large(demand.bytes)) memory = ceiling_of("memory", demand.bytes, device.bandwidth());
  if (is_large(demand.fp64_instructions)) {
    arithmetic = ceiling_of("fp64", demand.fp64_instructions, device.fp64_rate());
  }
  Ceiling nearest = floor_seconds(memory) >= floor_seconds(arithmetic) ? memory : arithmetic;
  if (demand.is_estimate) nearest.impossible_ms = 0;
  return nearest;
}

}  // namespace ksweep
