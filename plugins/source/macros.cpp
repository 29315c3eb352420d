#include "macros.hpp"

#include <algorithm>

#include "params.hpp"

namespace ksweep::source {
namespace {

std::pair<std::string, std::string> evaluate_define(const std::string& define, const Names& names) {
  const std::size_t equals = define.find('=');
  if (equals == std::string::npos) fail("write '", define, "' as NAME = EXPRESSION");
  return {std::string(trim(define.substr(0, equals))),
          to_text(evaluate(define.substr(equals + 1), names))};
}

void require_macro(const std::string& name, const std::string& value) {
  if (!is_name(name) || value.find_first_of("\r\n") != std::string::npos || value.ends_with('\\')) {
    fail("'", name, "' cannot be a macro: it needs a C name, and a value on one line");
  }
}

bool is_variable(const std::string& name, const std::vector<Argument>& arguments) {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.declared.name == name || (argument.owner && argument.owner->name == name);
  });
}

}  // namespace

Macros::Macros(const Program& program, const Context& trial)
    : program_(program), uses_(trial.text("function") + ' ' + trial.text("shared")) {
  for (const char* list : {"defines", "per_block", "arguments"})
    uses_ += ' ' + join(trial.list(list), " ");
  for (const auto& [name, value] : names_of(trial).values) {
    if (!program.names.values.contains(name)) tuned_[name] = value;
  }
}

void Macros::replace(const Texts& defines, Names& names) {
  for (const std::string& define : defines) {
    const auto [name, value] = evaluate_define(define, names);
    names.values[name] = tuned_[name] = value;
    replaced_.insert(name);
  }
}

void Macros::compute(const Texts& defines, Names& names) {
  for (const std::string& define : defines) {
    const auto [name, value] = evaluate_define(define, names);
    if (replaced_.contains(name)) continue;
    if (!tuned_.emplace(name, value).second) fail("the macro ", name, " is given twice");
    names.values.emplace(name, value);
  }
}

bool Macros::goes_first(const std::string& name, bool is_tuned) const {
  const Outline& outline = program_.outline;
  if (outline.tests(name)) return true;
  if (outline.has_parameter(name) || outline.has_variable(name)) return false;
  // A header that was not read may use it.
  if (is_tuned)
    return outline.mentions(name) || is_in_capitals(name) || !program_.source.is_hash_complete;
  return (is_in_capitals(name) || is_block_side(name)) && outline.mentions(name) &&
         !outline.defines(name);
}

void Macros::require_effect(const std::string& name, const Job& job) const {
  const Outline& outline = program_.outline;
  if (job.callee.label != "function" || !outline.has_variable(name) || outline.has_parameter(name))
    return;
  if (is_block_side(name) || mentions(job.callee.code, name)) return;
  if (!is_in_capitals(name) && mentions(uses_, name)) return;
  fail("the file declares ", name, " itself, so sweeping it does nothing; put its declaration ",
       "between #ifndef ", name, " and #endif");
}

void Macros::place(Job& job) const {
  std::map<std::string, std::string> all = tuned_;
  all.insert(job.names.values.begin(), job.names.values.end());
  for (const std::string side : block_sides) {
    all.emplace(side, job.names.values.at(std::string("block_") + side.back()));
  }
  for (const auto& [name, value] : all) {
    const bool is_tuned = tuned_.contains(name);
    if (goes_first(name, is_tuned)) {
      require_macro(name, value);
      job.build.macros[name] = value;
      continue;
    }
    if (is_tuned) require_effect(name, job);
    if (!is_name(name) || !mentions(job.callee.code, name)) continue;
    if (job.callee.is_host && is_variable(name, program_.arguments)) continue;
    require_macro(name, value);
    job.build.late_macros[name] = value;
  }
}

}  // namespace ksweep::source
