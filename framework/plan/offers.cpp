#include "plan/offers.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <set>

#include "plan/kernel_file.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr const char* plugin_hint = "For a plugin of your own, name its folder with --plugin-dir";

const VariantInfo* default_variant(bool gpu, const std::vector<Offer>& all) {
  const VariantInfo* first = nullptr;
  for (const Offer& offer : all) {
    if (offer.variant->gpu != gpu) continue;
    if (offer.variant->preferred) return offer.variant;
    if (first == nullptr) first = offer.variant;
  }
  return first;
}

[[noreturn]] void refuse_variant(const Written& name, const std::vector<Offer>& all) {
  TextList known;
  bool has_cuda = false;
  for (const Offer& offer : all) {
    known.push_back(offer.variant->name);
    has_cuda = has_cuda || !offer.plugin->toolkit.empty();
  }
  known.emplace_back("default");
  throw InputError(name.line,
                   fmt::format("{} has no variant '{}'; {}. {}{}", all.front().kernel->name,
                               name.text(), suggest(name.text(), known),
                               has_cuda ? ""
                                        : "Its plugin was built without CUDA, and so "
                                          "without any GPU variants. ",
                               plugin_hint));
}

}  // namespace

std::vector<Offer> offers_of(const Written& kernel, const Catalog& catalog) {
  const std::string name = kernel.text();
  std::vector<Offer> offers;
  std::set<std::string> known;
  for (const PluginInfo& plugin : catalog) {
    for (const KernelInfo& info : plugin.kernels) {
      known.insert(info.name);
      if (info.name != name) continue;
      for (const VariantInfo& variant : info.variants) offers.push_back({&plugin, &info, &variant});
    }
  }
  if (!offers.empty()) return offers;
  if (known.contains(name)) {
    throw InputError(kernel.line, fmt::format("the kernel '{}' has no variants; if it has only GPU "
                                              "variants, build its plugin with CUDA",
                                              name));
  }
  if (is_kernel_file(name) || is_script(name) || name.ends_with(".toml")) {
    throw InputError(kernel.line,
                     fmt::format("'{}' names a file and no kernel; use `ksweep run {}`", name,
                                 shell_word(name)));
  }
  throw InputError(kernel.line,
                   fmt::format("unknown kernel '{}'; {}", name,
                               known.empty() ? "no plugin was found, so name a folder with "
                                               "--plugin-dir"
                                             : suggest(name, {known.begin(), known.end()}) + ". " +
                                                   plugin_hint));
}

bool selects(const std::string& pattern, const Offer& offer, const std::vector<Offer>& all) {
  const VariantInfo& variant = *offer.variant;
  if (pattern == variant.name) return true;
  if (variant.starts_gpu_program) return false;
  if (pattern == "default") return &variant == default_variant(variant.gpu, all);
  return fnmatch(pattern.c_str(), variant.name.c_str(), 0) == 0;
}

std::vector<Offer> select_variants(const Axis& variants, const std::vector<Offer>& all) {
  std::vector<Offer> selected;
  if (variants.values.empty()) {
    selected = all;
    std::erase_if(selected, [](const Offer& offer) { return offer.variant->starts_gpu_program; });
  }
  for (const Written& pattern : variants.values) {
    bool matched = false;
    for (const Offer& offer : all) {
      if (!selects(pattern.text(), offer, all)) continue;
      matched = true;
      if (std::ranges::count(selected, offer.variant, &Offer::variant) == 0)
        selected.push_back(offer);
    }
    if (!matched) refuse_variant(pattern, all);
  }
  return selected;
}

const ParamInfo* find_param(const std::string& name, const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) {
    if (const ParamInfo* param = offer.kernel->param(name)) return param;
  }
  return nullptr;
}

}  // namespace ksweep
