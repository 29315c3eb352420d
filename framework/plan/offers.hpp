// Finding a sweep's kernel and variants among the plugins. Throws InputError for unknown names.
#pragma once

#include <vector>

#include "core/catalog.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

// Several plugins may offer variants of one kernel.
struct Offer {
  const PluginInfo* plugin;
  const KernelInfo* kernel;
  const VariantInfo* variant;
};

std::vector<Offer> offers_of(const Written& kernel, const Catalog& catalog);

// `pattern` is a name, a shell pattern such as "*", or "default".
bool selects(const std::string& pattern, const Offer& offer, const std::vector<Offer>& all);
std::vector<Offer> select_variants(const Axis& variants, const std::vector<Offer>& all);

// The first declaration of the parameter; null if there is none.
const ParamInfo* find_param(const std::string& name, const std::vector<Offer>& offers);

}  // namespace ksweep
