// The [measure] and [search] tables, which the command line can set too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/measurement.hpp"
#include "core/sampling.hpp"

namespace ksweep {

struct MeasureSettings : SamplingSettings {
  double timeout_seconds = 600;
  double setup_timeout_seconds = 0;  // 0: derived from the time-out
  bool cold_cache = true;
  std::optional<Timer> timer;
  std::uint64_t seed = 1;
  bool energy = false;
  std::size_t reuse = 1;  // the runs that one preparation serves

  double setup_limit_seconds() const;
};

enum class Strategy { all, random, adaptive };

struct SearchSettings {
  std::optional<Strategy> strategy;
  std::size_t trials = 0;  // 0, here and below: no limit
  double seconds = 0;
  double prune_factor = 0;

  bool has_budget() const { return trials != 0 || seconds != 0; }
  Strategy chosen_strategy() const {
    return strategy.value_or(has_budget() ? Strategy::random : Strategy::all);
  }
};

// These throw InputError at `line` for an unknown key or a bad value.
void set(MeasureSettings& settings, const std::string& key, const Value& value, int line);
void set(SearchSettings& settings, const std::string& key, const Value& value, int line);

// Keys and values that `set` reads back.
Values to_values(const MeasureSettings& settings);

}  // namespace ksweep
