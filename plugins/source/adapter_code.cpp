#include "adapter_code.hpp"

#include <algorithm>
#include <set>

namespace ksweep::source {
namespace {

using detail::concatenate;

constexpr const char* cublas_prelude = R"(#include <cublas_v2.h>
#include <memory>
#include <stdexcept>
static std::shared_ptr<cublasContext> ksweep_open_cublas(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cuBLAS cannot start");
  cublasSetStream(handle, stream);
  return {handle, cublasDestroy};
}
)";

constexpr const char* kernel_finder = R"(static __global__ void ksweep_nothing() {}
static cudaFunction_t ksweep_any_kernel() {
  cudaFunction_t kernel = nullptr;
  cudaGetFuncBySymbol(&kernel, reinterpret_cast<const void*>(ksweep_nothing));
  return kernel;
}
)";

std::string value_of(const Argument& argument, const std::vector<Argument>& arguments) {
  return concatenate("ksweep_adapter::value_of<", argument.declared.spelling,
                     argument.is_array() ? "*" : "", ">(ksweep_values[",
                     &argument - arguments.data(), "])");
}

std::string variables_for(const Callee& callee, const std::vector<Argument>& arguments,
                          const std::map<std::string, std::string>& macros) {
  std::string text;
  std::set<std::string> taken;
  const auto declare = [&](const std::string& name, const std::string& value) {
    if (!mentions(callee.code, name) || macros.contains(name) || !taken.insert(name).second) return;
    text += concatenate("  auto ", name, " = ", value, ";\n");
  };
  for (const Parameter& parameter : parameters_of(arguments)) {
    Texts values;
    for (const Argument* member : parameter) values.push_back(value_of(*member, arguments));
    if (const auto& owner = parameter[0]->owner) {
      declare(owner->name, concatenate(owner->type, '{', join(values, ", "), '}'));
    } else {
      declare(parameter[0]->declared.name, values[0]);
    }
  }
  for (const Argument& argument : arguments) {
    declare(argument.declared.name, value_of(argument, arguments));
  }
  return text;
}

std::string symbol_finder(const std::vector<Argument>& arguments) {
  std::string text = "static ksweep_adapter::Symbol ksweep_find_symbol(size_t ksweep_number) {\n";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].declared.is_symbol) continue;
    text += concatenate("  if (ksweep_number == ", i, ") return ksweep_adapter::symbol_of(",
                        arguments[i].declared.name, ");\n");
  }
  return text + "  return {};\n}\n";
}

}  // namespace

std::string adapter_prelude(const Callee& callee) {
  return concatenate(adapter_header, mentions(callee.code, "cublas") ? cublas_prelude : "");
}

std::string adapter_appendix(const Callee& callee, const std::vector<Argument>& arguments,
                             const std::map<std::string, std::string>& macros,
                             const std::string& constants) {
  const auto has_type = [&](std::string_view type) {
    return std::ranges::any_of(
        arguments, [&](const Argument& argument) { return argument.declared.spelling == type; });
  };
  const bool has_cublas = mentions(callee.code, "cublas");
  const bool is_expression = !contains(callee.code, ";");
  return concatenate(
      has_type("__half") ? "#include <cuda_fp16.h>\n" : "",
      has_type("__nv_bfloat16") ? "#include <cuda_bf16.h>\n" : "", "#line 1 \"arguments\"\n",
      symbol_finder(arguments), kernel_finder,
      "static ksweep_adapter::Runner* ksweep_prepare(const uint64_t* ksweep_values, "
      "cudaStream_t stream) {\n",
      has_cublas ? "  const auto ksweep_cublas = ksweep_open_cublas(stream);\n" : "", constants,
      " {\n", variables_for(callee, arguments, macros),
      "  return ksweep_adapter::runner_of([=]() mutable {\n",
      has_cublas ? "  cublasHandle_t cublas = ksweep_cublas.get();\n" : "", "#line 1 \"",
      callee.label, "\"\n", is_expression ? "return " : "", callee.code, ";\n});\n }\n}\n",
      "extern \"C\" __attribute__((visibility(\"default\"))) const ksweep_adapter::EntryPoints "
      "ksweep_entry_points{ksweep_prepare, ksweep_find_symbol, ksweep_any_kernel, "
      "cudaGetLastError};\n");
}

}  // namespace ksweep::source
