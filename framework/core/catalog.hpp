// What the plugins offer, as plain data that can leave the worker that loaded them.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "core/shape.hpp"
#include "core/value.hpp"

namespace ksweep {

enum class ParamType { integer, real, boolean, text, path, text_list };
enum class ParamScope { problem, answer, speed };

// What a kernel makes of an undeclared parameter; numbered as the ABI's scopes.
enum class NameUse { problem, answer, speed, code, unused };
using NameUses = std::map<std::string, NameUse>;

struct ParamInfo {
  std::string name;
  std::string help;
  ParamType type = ParamType::integer;
  ParamScope scope = ParamScope::problem;
  bool required = false;
  Value fallback;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  TextList choices;            // of a path: the generators' prefixes
  TextList variants;           // empty for all
  bool is_code = false;        // a speed parameter that the problem is opened with
  bool is_optional = false;    // has no default, and may be left out
  bool follows_input = false;  // the plugin may replace its default

  bool applies_to(const std::string& variant) const {
    return scope == ParamScope::problem || variants.empty() ||
           std::ranges::find(variants, variant) != variants.end();
  }
};

struct VariantInfo {
  std::string name;
  std::string help;
  bool gpu = false;
  bool async = false;
  bool preferred = false;
  bool takes_block = false;
  bool takes_grid = false;
  bool takes_threads = false;
  bool uses_host = false;
  bool reports_time = false;
  Shape block;
  bool splits_over_gpus = false;
  bool splits_over_ranks = false;
  bool starts_gpu_program = false;  // so its worker leaves the GPU alone
  bool is_interpreted = false;      // so it is slow to launch, and may compile in its first run
};

struct KernelInfo {
  std::string name;
  std::string help;
  bool open_params = false;
  bool speed_capitals = false;  // of the undeclared parameters
  bool checks_params = false;
  bool foresees = false;
  bool compiles = false;      // for a named architecture
  bool open_numbers = false;  // undeclared values that spell numbers are passed as numbers
  bool chooses_scopes = false;
  std::vector<ParamInfo> params;
  TextList outputs;
  std::vector<VariantInfo> variants;
  std::string cost;        // the output that ranks answers before their times; usually empty
  std::string definition;  // of a script's: a hash that is part of each problem's identity

  const ParamInfo* param(const std::string& wanted) const {
    const auto found = std::ranges::find(params, wanted, &ParamInfo::name);
    return found == params.end() ? nullptr : &*found;
  }
};

struct PluginInfo {
  std::string path;
  std::string hash;
  std::string compiler;
  std::string toolkit;  // empty if built without CUDA
  std::vector<KernelInfo> kernels;
  std::string experiment;  // the TOML that a script declares
};

inline bool is_script(const std::string& path) { return path.ends_with(".py"); }

// No two variants in it share their kernel's name and their own.
using Catalog = std::vector<PluginInfo>;

}  // namespace ksweep
