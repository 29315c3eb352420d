// Turns described kernels into the C descriptor, and owns all that it points to.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "calls.hpp"
#include "kernel.hpp"

namespace ksweep::detail {

class Descriptor {
 public:
  template <class... Kernels>
  explicit Descriptor(const Kernels&... kernels) : specs_{kernels.spec()...} {
    for (KernelSpec& spec : specs_) kernel_list_.push_back(describe(spec));
    kernel_list_.push_back(nullptr);
    plugin_ = {KSWEEP_ABI_MAJOR, KSWEEP_ABI_MINOR, sizeof plugin_,
               compiler(),       cuda_version(),   kernel_list_.data()};
  }

  const ksweep_plugin* plugin() const { return &plugin_; }

 private:
  static std::uint32_t flag(bool is_set, std::uint32_t bit) { return is_set ? bit : 0; }

  static const char* compiler() {
#ifdef __clang__
    return __VERSION__;
#else
    return "GCC " __VERSION__;
#endif
  }

  static std::uint32_t cuda_version() {
#ifdef KSWEEP_CUDA
    return CUDART_VERSION;
#else
    return 0;
#endif
  }

  const char* const* describe(const std::vector<std::string>& texts) {
    std::vector<const char*>& list = text_lists_.emplace_back();
    for (const std::string& text : texts) list.push_back(text.c_str());
    list.push_back(nullptr);
    return list.data();
  }

  const ksweep_param* describe(const ParamSpec& spec) {
    const ParamOptions& options = spec.options;
    ksweep_param& param = params_.emplace_back(ksweep_param{
        .size = sizeof(ksweep_param),
        .value = spec.value,
        .required = options.required,
        .scope = static_cast<std::uint32_t>(options.scope),
        .help = options.help.c_str(),
        .bounded = 1,
        .min = options.min,
        .max = options.max,
        .choices = describe(options.choices),
        .variants = options.variants.empty() ? nullptr : describe(options.variants),
        .flags = flag(options.optional, KSWEEP_PARAM_OPTIONAL) |
                 flag(options.follows_input, KSWEEP_PARAM_FOLLOWS_INPUT),
    });
    param.value.name = spec.name.c_str();
    param.value.text = spec.text.c_str();
    param.value.list = describe(spec.list);
    return &param;
  }

  const ksweep_variant* describe(VariantSpec& spec) {
    const VariantOptions& options = spec.options;
    return &variants_.emplace_back(ksweep_variant{
        .size = sizeof(ksweep_variant),
        .name = spec.name.c_str(),
        .help = options.help.c_str(),
        .flags = flag(spec.gpu, KSWEEP_VARIANT_GPU) | flag(options.async, KSWEEP_VARIANT_ASYNC) |
                 flag(options.preferred, KSWEEP_VARIANT_PREFERRED) |
                 flag(options.fixed_block, KSWEEP_VARIANT_FIXED_BLOCK) |
                 flag(options.fixed_grid, KSWEEP_VARIANT_FIXED_GRID) |
                 flag(options.serial, KSWEEP_VARIANT_SERIAL) |
                 flag(options.uses_host, KSWEEP_VARIANT_USES_HOST) |
                 flag(options.reports_time, KSWEEP_VARIANT_REPORTS_TIME) |
                 flag(options.splits_over_gpus, KSWEEP_VARIANT_SPLITS_OVER_GPUS) |
                 flag(options.splits_over_ranks, KSWEEP_VARIANT_SPLITS_OVER_RANKS) |
                 flag(options.reads_input, KSWEEP_VARIANT_READS_INPUT) |
                 flag(options.starts_gpu_program, KSWEEP_VARIANT_STARTS_GPU_PROGRAM),
        .block = options.block.raw(),
        .data = &spec,
        .prepare = call_prepare,
        .run = call_run,
        .release = call_release,
    });
  }

  const ksweep_kernel* describe(KernelSpec& spec) {
    std::vector<const ksweep_param*>& params = param_lists_.emplace_back();
    for (const ParamSpec& param : spec.params) params.push_back(describe(param));
    params.push_back(nullptr);
    std::vector<const ksweep_variant*>& variants = variant_lists_.emplace_back();
    for (VariantSpec& variant : spec.variants) variants.push_back(describe(variant));
    variants.push_back(nullptr);
    return &kernels_.emplace_back(ksweep_kernel{
        .size = sizeof(ksweep_kernel),
        .name = spec.name.c_str(),
        .help = spec.help.c_str(),
        .flags = flag(spec.open_params, KSWEEP_KERNEL_OPEN_PARAMS | KSWEEP_KERNEL_OPEN_NUMBERS) |
                 flag(spec.speed_capitals, KSWEEP_KERNEL_SPEED_CAPITALS),
        .params = params.data(),
        .outputs = describe(spec.outputs),
        .variants = variants.data(),
        .data = &spec,
        .check_params = spec.check_params ? call_check_params : nullptr,
        .open = call_open,
        .reset = spec.reset ? call_reset : nullptr,
        .verify = spec.check ? call_verify : nullptr,
        .close = call_close,
        .foresee = spec.foresee ? call_foresee : nullptr,
        .cost = spec.cost.empty() ? nullptr : spec.cost.c_str(),
        .choose_scopes = spec.choose_scopes ? call_choose_scopes : nullptr,
        .compile = spec.compile ? call_compile : nullptr,
        .save = spec.save ? call_save : nullptr,
    });
  }

  // Lists, because their elements never move.
  std::list<KernelSpec> specs_;
  std::list<std::vector<const char*>> text_lists_;
  std::list<ksweep_param> params_;
  std::list<std::vector<const ksweep_param*>> param_lists_;
  std::list<ksweep_variant> variants_;
  std::list<std::vector<const ksweep_variant*>> variant_lists_;
  std::list<ksweep_kernel> kernels_;
  std::vector<const ksweep_kernel*> kernel_list_;
  ksweep_plugin plugin_{};
};

}  // namespace ksweep::detail
