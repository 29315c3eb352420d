// What the command line changes in an experiment.
#pragma once

#include <map>

#include "core/catalog.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

// Each text may be a list with commas.
struct Overrides {
  TextList kernels;
  TextList variants;
  TextList devices;
  TextList blocks;
  TextList grids;
  TextList threads;
  TextList ranks;
  std::map<std::string, TextList> params;
  std::map<std::string, TextList> literal_params;  // but each of these is one value
  TextList tuned;
  Values measure;
  Values search;
};

// Kernels, variants and devices narrow the experiment to the sweeps that have them, and replace
// those of every sweep if none does. The rest replace. Returns notes; throws UsageError.
TextList apply_overrides(const Overrides& overrides, const Catalog& catalog,
                         Experiment& experiment);

// Splits lists at their commas, unless the whole is the name of a file.
std::vector<Written> items_of(const TextList& lists);

}  // namespace ksweep
