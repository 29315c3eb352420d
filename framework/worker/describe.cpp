#include "worker/describe.hpp"

#include <fmt/core.h>

#include <set>

#include "core/step_failed.hpp"
#include "worker/abi_reading.hpp"

namespace ksweep {
namespace {

void require(bool condition, const std::string& fault) {
  if (!condition) throw StepFailed(Status::error, fault);
}

template <class Info>
void require_distinct_names(const std::vector<Info>& infos, const std::string& what) {
  std::set<std::string> seen;
  for (const Info& info : infos) {
    require(!info.name.empty(), fmt::format("a {} has no name", what));
    require(seen.insert(info.name).second, fmt::format("it repeats the {} '{}'", what, info.name));
  }
}

ParamInfo describe(const ksweep_param& param) {
  ParamInfo info{.name = text_of(param.value.name), .help = text_of(param.help)};
  require(param.value.type >= KSWEEP_INTEGER && param.value.type <= KSWEEP_TEXT_LIST &&
              param.scope <= KSWEEP_SCOPE_CODE,
          fmt::format("the parameter '{}' has a type or scope that this ksweep does not know",
                      info.name));
  info.type = static_cast<ParamType>(param.value.type - KSWEEP_INTEGER);
  info.is_code = param.scope == KSWEEP_SCOPE_CODE;
  info.scope = info.is_code ? ParamScope::speed : static_cast<ParamScope>(param.scope);
  info.required = param.required != 0;
  info.is_optional = (param.flags & KSWEEP_PARAM_OPTIONAL) != 0;
  info.follows_input = (param.flags & KSWEEP_PARAM_FOLLOWS_INPUT) != 0;
  info.fallback = value_of(param.value);
  if (param.bounded != 0) {
    info.min = param.min;
    info.max = param.max;
  }
  info.choices = texts_of(param.choices);
  info.variants = texts_of(param.variants);
  return info;
}

VariantInfo describe(const ksweep_variant& variant) {
  const auto has = [&](std::uint32_t flag) { return (variant.flags & flag) != 0; };
  const bool gpu = has(KSWEEP_VARIANT_GPU);
  const std::string name = text_of(variant.name);
  require(variant.run != nullptr, fmt::format("the variant '{}' has no run function", name));
  const Shape block = variant.block.x != 0 ? shape_of(variant.block) : Shape{256, 1, 1};
  const bool starts_gpu_program = !gpu && has(KSWEEP_VARIANT_STARTS_GPU_PROGRAM);
  return {.name = name,
          .help = text_of(variant.help),
          .gpu = gpu || starts_gpu_program,
          .async = has(KSWEEP_VARIANT_ASYNC),
          .preferred = has(KSWEEP_VARIANT_PREFERRED),
          .takes_block = (gpu || starts_gpu_program) && !has(KSWEEP_VARIANT_FIXED_BLOCK),
          .takes_grid = gpu && !has(KSWEEP_VARIANT_FIXED_GRID),
          .takes_threads = !gpu && !starts_gpu_program && !has(KSWEEP_VARIANT_SERIAL),
          .uses_host = !gpu || has(KSWEEP_VARIANT_USES_HOST),
          .reports_time = has(KSWEEP_VARIANT_REPORTS_TIME),
          .block = gpu ? block : Shape{},
          .splits_over_gpus = gpu && has(KSWEEP_VARIANT_SPLITS_OVER_GPUS),
          .splits_over_ranks = has(KSWEEP_VARIANT_SPLITS_OVER_RANKS),
          .starts_gpu_program = starts_gpu_program};
}

KernelInfo describe(const ksweep_kernel& kernel) {
  KernelInfo info{.name = text_of(kernel.name),
                  .help = text_of(kernel.help),
                  .open_params = (kernel.flags & KSWEEP_KERNEL_OPEN_PARAMS) != 0,
                  .speed_capitals = (kernel.flags & KSWEEP_KERNEL_SPEED_CAPITALS) != 0,
                  .checks_params = kernel.check_params != nullptr,
                  .foresees = kernel.foresee != nullptr,
                  .compiles = kernel.compile != nullptr,
                  .open_numbers = (kernel.flags & KSWEEP_KERNEL_OPEN_NUMBERS) != 0,
                  .chooses_scopes = kernel.choose_scopes != nullptr,
                  .outputs = texts_of(kernel.outputs),
                  .cost = text_of(kernel.cost)};
  for (const auto* param : items_of(kernel.params)) info.params.push_back(describe(widened(param)));
  for (const auto* variant : items_of(kernel.variants)) {
    info.variants.push_back(describe(widened(variant)));
  }
  require_distinct_names(info.params, "parameter");
  require_distinct_names(info.variants, "variant");
  return info;
}

}  // namespace

PluginInfo describe(const PluginFile& file) {
  PluginInfo info{file.path, file.hash, text_of(file.descriptor.compiler)};
  if (const std::uint32_t version = file.descriptor.cuda_version; version != 0) {
    info.toolkit = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  }
  for (const auto* kernel : items_of(file.descriptor.kernels)) {
    info.kernels.push_back(describe(widened(kernel)));
  }
  require(!info.kernels.empty(), "it offers no kernel");
  require_distinct_names(info.kernels, "kernel");
  if (file.script == nullptr) return info;
  info.experiment = file.script->experiment;
  for (KernelInfo& kernel : info.kernels) {
    kernel.definition = file.script->definition;
    for (VariantInfo& variant : kernel.variants) {
      variant.is_interpreted = true;
      variant.block = {};  // it chooses its own launches
    }
  }
  return info;
}

}  // namespace ksweep
