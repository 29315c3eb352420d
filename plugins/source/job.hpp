// What a trial's parameters make of a file: the code to compile, and what to call in it.
#pragma once

#include <ksweep/sdk/context.hpp>
#include <ksweep/sdk/launch.hpp>

#include "callee.hpp"
#include "compiler.hpp"

namespace ksweep::source {

// What all trials of a problem share.
struct Program {
  // Throws Failure.
  explicit Program(const Context& problem);

  Names names;
  std::vector<Argument> arguments;
  std::vector<std::uint64_t> size;
  SourceFile source;
  Outline outline;
};

struct Job {
  Callee callee;
  Names names;
  Shape block;  // that the code is compiled for
  bool has_own_block = false;
  Build build;
};

struct Jobs {
  Job function;
  std::optional<Job> reference;
};

// Throws Failure.
Jobs jobs_of(const Program& program, const Context& trial, const std::string& architecture);

}  // namespace ksweep::source
