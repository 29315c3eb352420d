#include "ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <ksweep/sdk/failure.hpp>
#include <memory>

namespace ksweep::source {
namespace {

std::string source_name(const std::string& symbol) {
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
  return name.substr(0, name.find('('));
}

// From ".param .u64 .ptr .align 1 k_param_0" or ".param .align 2 .b8 k_param_1[2]".
std::string type_of_param(const std::string& param) {
  std::string type;
  for (const std::string& word : split_words(param)) {
    const bool is_type = word.size() > 2 && word[0] == '.' && word[2] >= '1' && word[2] <= '8';
    if (is_type && type.empty()) type = word.substr(1);
    if (word.ends_with(']')) type += word.substr(word.find('['));
  }
  return type;
}

std::size_t bytes_of(const std::string& type) {
  const std::size_t bracket = type.find('[');
  const std::size_t count =
      bracket == std::string::npos ? 1 : std::strtoul(&type[bracket + 1], nullptr, 10);
  return count * std::strtoul(&type[1], nullptr, 10) / 8;
}

bool fits(const std::string& type, const Argument& argument) {
  if (argument.is_array()) return bytes_of(type) == sizeof(void*) && type[0] != 'f';
  const Element element = argument.declared.type;
  return bytes_of(type) == element.bytes &&
         (type[0] == 'b' || (type[0] == 'f') == element.is_real());
}

std::string marker(const std::string& label) { return "ksweep_instance_of_" + label; }

}  // namespace

std::vector<Entry> entries_of(const std::string& ptx) {
  constexpr std::string_view keyword = ".entry ";
  std::vector<Entry> entries;
  std::vector<std::string_view> bodies;
  std::string functions;
  std::size_t end = 0;
  for (std::size_t at = 0; (at = ptx.find(keyword, at)) != std::string::npos;) {
    at += keyword.size();
    const std::size_t opening = ptx.find('(', at);
    const std::size_t closing = ptx.find(')', opening);
    const std::size_t body = ptx.find_first_of("{;", closing);
    if (body == std::string::npos || ptx[body] == ';') continue;  // only declared here
    Entry& entry = entries.emplace_back();
    entry.symbol = trim(ptx.substr(at, opening - at));
    entry.name = source_name(entry.symbol);
    for (const std::string& param :
         split_words(trim(ptx.substr(opening + 1, closing - opening - 1)), ",")) {
      entry.params.push_back(type_of_param(param));
    }
    functions += ptx.substr(end, at - end);
    end = body;
    for (int depth = 0; end < ptx.size() && (end == body || depth > 0); ++end) {
      depth += (ptx[end] == '{' ? 1 : 0) - (ptx[end] == '}' ? 1 : 0);
    }
    bodies.push_back(std::string_view(ptx).substr(body, end - body));
    at = end;
  }
  functions += ptx.substr(end);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto reads = [&](std::string_view index) {
      return contains(bodies[i], index) ||
             (contains(bodies[i], "call") && contains(functions, index));
    };
    entries[i].reads_y = reads("%tid.y");
    entries[i].reads_z = reads("%tid.z");
  }
  return entries;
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
  if (entry.params.size() != arguments.size()) {
    fail(entry.name, " takes ", entry.params.size(), " arguments, but `arguments` lists ",
         arguments.size());
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& type = entry.params[i];
    if (fits(type, arguments[i])) continue;
    const Declaration& declared = arguments[i].declared;
    fail("argument ", i + 1, " of ", entry.name, " is ", type[0] == 'f' ? "a real" : "a value",
         " of ", bytes_of(type), " bytes, but '", declared.name, "' is declared as ",
         arguments[i].is_array() ? "an array" : name_of(declared.type));
  }
}

}  // namespace ksweep::source
