// What `function` or `reference` names:
//   KERNEL[<ARGUMENTS>][<<<GRID, BLOCK[, SHARED]>>>] [with MACRO = VALUE, ...]
//   HOST_FUNCTION[<ARGUMENTS>] [with ...]
//   C++ STATEMENTS [with ...]
#pragma once

#include "arguments.hpp"
#include "outline.hpp"

namespace ksweep::source {

struct Callee {
  std::string label;  // "function" or "reference"
  // A kernel's name, which is empty for the only one, or else the host's code.
  std::string code;
  bool is_host = false;
  // Expressions. Empty where the launch is not given, or says auto.
  Texts grid;
  Texts block;
  std::string shared;
  Texts defines;

  // The host's code may then be taken to work on the GPU alone.
  bool names_gpu_work() const;
};

// These throw Failure.

Callee parse_callee(const std::string& text, const std::string& label);

// Gives a template the parameters that have its own names, and writes out a host function's call.
// With no name, the file's only kernel besides `other` is meant.
void complete(Callee& callee, const Outline& outline, const std::vector<Argument>& arguments,
              const Names& names, const std::string& other = "");

// The output of one element that the host's code leaves out, and that gets the number it returns.
const Argument* returned_output(const Callee& callee, const std::vector<Argument>& arguments);

}  // namespace ksweep::source
