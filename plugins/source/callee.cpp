#include "callee.hpp"

#include <algorithm>

namespace ksweep::source {
namespace {

// From "n", "(cols, rows)" or "dim3(cols, rows)".
Texts sides_of(const std::string& text) {
  if (text == "auto") return {};
  const std::string list(trim(text.substr(text.starts_with("dim3") ? 4 : 0)));
  if (!list.starts_with('(') || split_outer(list, ')').size() != 1) return {text};
  const Texts sides = split_outer(list.substr(1, list.size() - 2), ',');
  if (sides.size() > 3) fail("'", text, "' has more than three sides");
  return sides.size() > 1 ? sides : Texts{list};
}

void cut_launch(Callee& callee) {
  const std::size_t opening = callee.code.find("<<<");
  if (opening == std::string::npos) return;
  const std::string launch = callee.code.substr(opening + 3);
  const Texts parts = split_outer(launch.substr(0, launch.rfind(">>>")), ',');
  if (!launch.ends_with(">>>") || parts.size() < 2 || parts.size() > 3) {
    fail("write the launch in ", callee.label, " as NAME<<<GRID, BLOCK>>> or NAME<<<GRID, BLOCK, ",
         "SHARED>>>, not as '", callee.code, "'");
  }
  callee.grid = sides_of(parts[0]);
  callee.block = sides_of(parts[1]);
  if (parts.size() == 3) callee.shared = parts[2];
  callee.code = trim(callee.code.substr(0, opening));
}

std::string plain_name(const std::string& name) {
  const Texts words = split_words(name.substr(0, name.find('<')), ": ");
  return words.empty() ? "" : words.back();
}

// The rest are left to their defaults, or to be deduced.
Texts template_arguments(const std::string& name, const Function& function, const Names& names) {
  const auto is_given = [&](const std::string& param) { return names.values.contains(param); };
  const Texts& params = function.template_params;
  const auto missing = std::ranges::find_if_not(params, is_given);
  if (const auto later = std::find_if(missing, params.end(), is_given); later != params.end()) {
    fail("the template parameter ", *missing, " of ", name, " has no value, but ", *later,
         " after it has; add it to params, or write ", name, "<...> out");
  }
  return {params.begin(), missing};
}

bool is_single_output(const Argument& argument) {
  return argument.declared.role == Role::output && argument.count == 1 && !argument.owner;
}

std::string supplied_for(const std::string& param) {
  if (mentions(param, "cudaStream_t")) return "stream";
  return mentions(param, "cublasHandle_t") ? "cublas" : "";
}

std::string call_of(const std::string& name, const Function& function,
                    const std::vector<Argument>& arguments) {
  std::vector<Parameter> parameters = parameters_of(arguments);
  const auto wanted =
      static_cast<std::size_t>(std::ranges::count(function.params, "", supplied_for));
  if (parameters.size() == wanted + 1) {
    const auto returned = std::ranges::find_if(
        parameters, [](const Parameter& parameter) { return is_single_output(*parameter[0]); });
    if (returned != parameters.end()) parameters.erase(returned);
  }
  Texts passed;
  for (const Parameter& parameter : parameters) {
    const Argument& first = *parameter[0];
    passed.push_back(first.owner ? first.owner->name : first.declared.name);
  }
  for (std::size_t i = 0; i < std::min(function.params.size(), passed.size() + 1); ++i) {
    if (const std::string supplied = supplied_for(function.params[i]); !supplied.empty())
      passed.insert(passed.begin() + static_cast<std::ptrdiff_t>(i), supplied);
  }
  return name + '(' + join(passed, ", ") + ')';
}

}  // namespace

bool Callee::names_gpu_work() const {
  return mentions(code, "stream") || mentions(code, "cublas") || contains(code, "<<<");
}

Callee parse_callee(const std::string& text, const std::string& label) {
  constexpr std::string_view with = " with ";
  Callee callee{label, std::string(trim(text))};
  if (const std::size_t at = callee.code.rfind(with); at != std::string::npos) {
    const std::string defines = callee.code.substr(at + with.size());
    if (const Texts tokens = tokens_of(defines); tokens.size() > 2 && tokens[1] == "=") {
      callee.defines = split_outer(defines, ',');
      callee.code = trim(callee.code.substr(0, at));
    }
  }
  callee.is_host =
      !callee.code.empty() && contains(");}", callee.code.substr(callee.code.size() - 1));
  if (!callee.is_host) cut_launch(callee);
  return callee;
}

void complete(Callee& callee, const Outline& outline, const std::vector<Argument>& arguments,
              const Names& names, const std::string& other) {
  if (callee.is_host) return;
  std::string name = callee.code;
  if (name.empty()) {
    Texts kernels = outline.kernels();
    if (kernels.size() > 1) std::erase(kernels, plain_name(other));
    if (kernels.size() == 1) name = kernels[0];
  }
  const Function* function = outline.function(plain_name(name));
  if (function == nullptr) return;
  if (!contains(name, "<")) {
    const Texts given = template_arguments(name, *function, names);
    if (!given.empty()) callee.code = name + '<' + join(given, ", ") + '>';
  }
  if (function->is_kernel) return;
  if (!callee.grid.empty() || !callee.block.empty())
    fail(name, " is a host function, so it cannot be launched with <<<>>>");
  callee.code = call_of(callee.code, *function, arguments);
  callee.is_host = true;
}

const Argument* returned_output(const Callee& callee, const std::vector<Argument>& arguments) {
  const auto found = std::ranges::find_if(arguments, [&](const Argument& argument) {
    return is_single_output(argument) && !mentions(callee.code, argument.declared.name);
  });
  return found != arguments.end() ? &*found : nullptr;
}

}  // namespace ksweep::source
