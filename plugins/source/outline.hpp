// What can be told of CUDA source without compiling it: which functions it has, and what its names
// are. Where macros hide something, the answer is the one for a plain kernel.
#pragma once

#include <map>
#include <set>
#include <string>

#include "text.hpp"

namespace ksweep::source {

// A function, or a class with its constructor.
struct Function {
  bool is_kernel = false;
  Texts template_params;  // their names
  Texts params;           // as written
};

class Outline {
 public:
  // `code` has no comments.
  explicit Outline(const std::string& code);

  // By its name without namespaces; null if no definition is in sight. Kernels hide host functions.
  const Function* function(const std::string& name) const;
  Texts kernels() const;

  bool mentions(const std::string& name) const { return words_.contains(name); }
  // By #if, #ifdef or the like.
  bool tests(const std::string& name) const { return tested_.contains(name); }
  bool defines(const std::string& name) const { return macros_.contains(name); }
  // Of a function or a template.
  bool has_parameter(const std::string& name) const { return parameters_.contains(name); }
  bool has_template_parameter(const std::string& name) const;
  bool has_variable(const std::string& name) const { return variables_.contains(name); }
  // Whether a __constant__ or __device__ variable of this name has an initialiser.
  bool initialises(const std::string& name) const { return initialised_.contains(name); }

 private:
  Texts read_directives(const std::string& code);
  void read_declarations(const Texts& tokens);
  void read_functions(const Texts& tokens);

  std::map<std::string, Function> functions_;
  std::set<std::string> words_;
  std::set<std::string> tested_;
  std::map<std::string, Texts> macros_;
  std::set<std::string> parameters_;
  std::set<std::string> variables_;
  std::set<std::string> initialised_;
};

}  // namespace ksweep::source
