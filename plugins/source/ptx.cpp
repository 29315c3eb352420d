#include "ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <ksweep/sdk/failure.hpp>
#include <memory>
#include <sstream>

namespace ksweep::source {
namespace {

// With its parameters' types, unless it is extern "C".
std::string signature_of(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name = demangled ? demangled.get() : symbol;
  if (name.starts_with("void ")) name.erase(0, 5);
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(unnamed)) != std::string::npos;) {
    name.erase(at, unnamed.size());
  }
  return name;
}

std::string source_name(const std::string& symbol) {
  const std::string signature = signature_of(symbol);
  return signature.substr(0, signature.find('('));
}

Texts parameter_types(const std::string& symbol) {
  const std::string signature = signature_of(symbol);
  if (!signature.ends_with(')')) return {};
  const std::size_t first = signature.find('(') + 1;
  return split_outer(signature.substr(first, signature.size() - 1 - first), ',', "([<", ")]>");
}

// Bits may be passed as integers or vectors on purpose, but one real type is never another.
void require_same_reals(const Entry& entry, const std::vector<Parameter>& parameters) {
  const Texts types = parameter_types(entry.symbol);
  for (std::size_t i = 0; i < parameters.size() && types.size() == parameters.size(); ++i) {
    const Argument& argument = *parameters[i][0];
    if (argument.owner || !argument.is_array() || !argument.declared.type.is_real()) continue;
    for (const std::string real : {"float", "double", "__half", "__nv_bfloat16"}) {
      if ((types[i] != real + "*" && types[i] != real + " const*") ||
          element_named(real) == argument.declared.type)
        continue;
      fail("argument ", i + 1, " of ", entry.name, " points to ", real, ", but '",
           argument.declared.name, "' is declared as an array of ", argument.declared.spelling);
    }
  }
}

// From ".param .u64 .ptr .align 1 k_param_0" or ".param .align 2 .b8 k_param_1[2]".
EntryParam param_of(const std::string& text) {
  EntryParam param;
  const auto number = [](const char* digits) { return std::strtoul(digits, nullptr, 10); };
  for (const std::string& word : split_words(text)) {
    const bool is_type = word.size() > 2 && word[0] == '.' && word[2] >= '1' && word[2] <= '8';
    if (is_type && param.bytes == 0) param = {word[1], number(&word[2]) / 8};
    if (word.ends_with(']')) param.bytes *= number(&word[word.find('[') + 1]);
  }
  return param;
}

bool fits(const EntryParam& param, const Parameter& parameter) {
  const Argument& argument = *parameter[0];
  if (argument.owner) {
    // Padding for a stricter alignment than the members' might be a member that was forgotten.
    const std::size_t widest =
        std::ranges::max(parameter, {}, &Argument::passed_bytes)->passed_bytes();
    return round_up(offsets_of(parameter).back(), widest) == param.bytes;
  }
  if (param.bytes != argument.passed_bytes()) return false;
  const bool is_real = !argument.is_array() && argument.declared.type.is_real();
  return param.kind == 'b' || (param.kind == 'f') == is_real;
}

std::string marker(const std::string& label) { return "ksweep_instance_of_" + label; }

// A kernel or a function that the PTX defines.
struct Routine {
  std::string symbol;
  std::string params;
  std::string directives;  // between the parameters and the body
  std::string body;
};

// `keyword` is ".entry " or ".func ".
std::vector<Routine> routines_of(const std::string& ptx, std::string_view keyword) {
  std::vector<Routine> routines;
  for (std::size_t at = 0; (at = ptx.find(keyword, at)) != std::string::npos;) {
    at = ptx.find_first_not_of(' ', at + keyword.size());
    if (ptx.at(at) == '(') at = ptx.find(')', at) + 1;  // what a function returns
    const std::size_t opening = ptx.find('(', at);
    const std::size_t closing = ptx.find(')', opening);
    const std::size_t body = ptx.find_first_of("{;", closing);
    if (body == std::string::npos || ptx[body] == ';') continue;  // only declared here
    std::size_t end = body;
    for (int depth = 0; end < ptx.size() && (end == body || depth > 0); ++end) {
      depth += (ptx[end] == '{' ? 1 : 0) - (ptx[end] == '}' ? 1 : 0);
    }
    routines.push_back({std::string(trim(ptx.substr(at, opening - at))),
                        ptx.substr(opening + 1, closing - opening - 1),
                        ptx.substr(closing + 1, body - closing - 1), ptx.substr(body, end - body)});
    at = end;
  }
  return routines;
}

std::string with_callees(std::string code, std::vector<Routine> functions) {
  // A call through a pointer may reach any of them.
  const auto is_called = [&](const Routine& function) {
    return mentions(code, function.symbol) || contains(code, ".callprototype");
  };
  for (auto found = std::ranges::find_if(functions, is_called); found != functions.end();
       found = std::ranges::find_if(functions, is_called)) {
    code += found->body;
    functions.erase(found);
  }
  return code;
}

Shape cluster_of(const std::string& directives) {
  constexpr std::string_view keyword = ".reqnctapercluster";
  Shape cluster{1};
  if (const std::size_t at = directives.find(keyword); at != std::string::npos) {
    std::istringstream sides(directives.substr(at + keyword.size()));
    char comma = 0;
    sides >> cluster.x >> comma >> cluster.y >> comma >> cluster.z;
  }
  return cluster;
}

// The words up to any initialiser, of each declaration outside of the routines.
std::vector<Texts> declarations_in(const std::string& ptx, std::string_view space) {
  std::vector<Texts> declarations;
  for (const std::string& line : split_words(ptx, "\n")) {
    if (!line.starts_with('.')) continue;
    Texts words = split_words(line.substr(0, line.find_first_of("[=;")));
    if (std::ranges::count(words, space) == 0) continue;
    if (contains(line, "=")) words.insert(words.begin(), "=");
    declarations.push_back(std::move(words));
  }
  return declarations;
}

}  // namespace

std::vector<Entry> entries_of(const std::string& ptx) {
  const std::vector<Routine> functions = routines_of(ptx, ".func ");
  const std::vector<Texts> shared = declarations_in(ptx, ".shared");
  std::vector<Entry> entries;
  for (const Routine& kernel : routines_of(ptx, ".entry ")) {
    Entry& entry = entries.emplace_back(Entry{.symbol = kernel.symbol,
                                              .name = source_name(kernel.symbol),
                                              .code = with_callees(kernel.body, functions),
                                              .cluster = cluster_of(kernel.directives)});
    for (const std::string& param : split_words(trim(kernel.params), ",")) {
      entry.params.push_back(param_of(param));
    }
    entry.has_dynamic_shared = std::ranges::any_of(shared, [&](const Texts& words) {
      return words[0] == ".extern" && mentions(entry.code, words.back());
    });
  }
  return entries;
}

std::vector<Variable> variables_of(const std::string& ptx) {
  std::vector<Variable> variables;
  for (const std::string_view space : {".const", ".global"}) {
    for (const Texts& words : declarations_in(ptx, space)) {
      const Texts path = split_words(source_name(words.back()), ":");
      if (path.empty()) continue;
      variables.push_back({words.back(), path.back(), space == ".const", words[0] == "="});
    }
  }
  return variables;
}

std::string instantiation(const std::string& name, const std::string& label) {
  if (!contains(name, "<")) return "";
  return "__device__ auto " + marker(label) + " = &" + name + ";\n";
}

Entry find_entry(const std::string& ptx, const std::string& name, const std::string& label,
                 const std::string& other) {
  std::vector<Entry> found;
  Texts known;
  for (const Entry& entry : entries_of(ptx)) {
    known.push_back(entry.name);
    const bool is_named = name.empty() ? entry.symbol != other
                          : contains(name, "<")
                              ? contains(ptx, marker(label) + " = " + entry.symbol + ";")
                              : ("::" + entry.name).ends_with("::" + name);
    if (is_named) found.push_back(entry);
  }
  if (found.size() == 1) return found[0];
  const std::string choice = known.empty()
                                 ? "none; name a template with its arguments, as in scale<TILE>"
                                 : join(known, ", ");
  if (name.empty()) fail("say which kernel to run with function = \"NAME\"; the file has ", choice);
  fail(found.empty() ? "there is no kernel '" : "several kernels are named '", name,
       "'; the file has ", choice);
}

void require_fit(const Entry& entry, const std::vector<Argument>& arguments) {
  const std::vector<Parameter> parameters = parameters_of(arguments);
  if (entry.params.size() != parameters.size()) {
    fail(entry.name, " takes ", entry.params.size(), " arguments, but `arguments` lists ",
         parameters.size());
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const EntryParam& param = entry.params[i];
    if (fits(param, parameters[i])) continue;
    const Argument& argument = *parameters[i][0];
    const std::string declared =
        argument.owner
            ? detail::concatenate("a struct of ", offsets_of(parameters[i]).back(), " bytes")
        : argument.is_array() ? "an array"
                              : name_of(argument.declared.type);
    fail("argument ", i + 1, " of ", entry.name, " is ", param.kind == 'f' ? "a real" : "a value",
         " of ", param.bytes, " bytes, but '",
         argument.owner ? argument.owner->name : argument.declared.name, "' is declared as ",
         declared);
  }
  require_same_reals(entry, parameters);
}

}  // namespace ksweep::source
