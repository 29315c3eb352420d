#include "job.hpp"

#include <algorithm>

#include "adapter_code.hpp"
#include "geometry.hpp"
#include "macros.hpp"
#include "params.hpp"
#include "ptx.hpp"

namespace ksweep::source {
namespace {

using detail::concatenate;

Texts block_from_params(const Names& names) {
  Texts sides;
  for (const char* name : block_sides) {
    sides.emplace_back(names.values.contains(name) ? name : "1");
  }
  return std::ranges::count(sides, "1") == 3 ? Texts() : sides;
}

std::string constant(const char* name, Shape shape) {
  return concatenate("  const dim3 ", name, '(', shape.x, ", ", shape.y, ", ", shape.z, ");\n");
}

// Only those that the code uses, so that trials which differ in the others share a build.
std::string launch_constants(const Program& program, const Job& job, const Context& trial) {
  const auto is_wanted = [&](const std::string& name) {
    return mentions(job.callee.code, name) && !job.names.values.contains(name) &&
           !job.names.values.contains("len(" + name + ")");
  };
  std::string text = is_wanted("block") ? constant("block", job.block) : "";
  if (!is_wanted("grid")) return text;
  const Shape grid = grid_of(program, job, trial);
  return grid.is_set() ? text + constant("grid", grid) : text;
}

// A reference without a block of its own is compiled for `block`, the function's.
Job job_of(const Program& program, const Context& trial, const std::string& label, Shape block,
           const std::string& other) {
  Job job{parse_callee(trial.text(label), label), names_of(trial, program.names), block};
  Macros macros(program, trial);
  set_block(job.names, block);
  macros.replace(job.callee.defines, job.names);
  const Texts sides = job.callee.block.empty() ? block_from_params(job.names) : job.callee.block;
  job.has_own_block = !sides.empty();
  if (job.has_own_block) set_block(job.names, job.block = shape_of(sides, job.names));
  macros.compute(trial.list("defines"), job.names);
  complete(job.callee, program.outline, program.arguments, job.names, other);
  macros.place(job);
  if (!job.callee.is_host) {
    job.build.appendix = instantiation(job.callee.code, label);
    return job;
  }
  job.build.is_for_host = true;
  job.build.prelude = adapter_prelude(job.callee);
  job.build.appendix = adapter_appendix(job.callee, program.arguments, job.build.macros,
                                        launch_constants(program, job, trial));
  return job;
}

// Two kernels under the same macros need only one build.
void share_build(Build& function, Build& reference) {
  if (function.is_for_host || reference.is_for_host || function.macros != reference.macros) return;
  for (const auto& [name, value] : reference.late_macros) {
    if (function.late_macros.contains(name) && function.late_macros.at(name) != value) return;
  }
  function.late_macros.merge(reference.late_macros);
  function.appendix += reference.appendix;
  reference = function;
}

}  // namespace

Program::Program(const Context& problem)
    : names(names_of(problem)),
      arguments(read_arguments(problem.list("arguments"), problem.raw().directory, names)),
      size(size_of(problem, names)),
      source(read_source(problem.text("file"), problem.list("options"), problem.raw().directory)),
      outline(source.code) {}

Jobs jobs_of(const Program& program, const Context& trial, const std::string& architecture) {
  const ksweep_shape block = trial.raw().block;
  const Callee reference = parse_callee(trial.text("reference"), "reference");
  Jobs jobs{job_of(program, trial, "function", {block.x, block.y, block.z},
                   reference.is_host ? "" : reference.code)};
  jobs.function.build.architecture = architecture;
  if (reference.code.empty()) return jobs;
  jobs.reference = job_of(program, trial, "reference", jobs.function.block, "");
  jobs.reference->build.architecture = architecture;
  share_build(jobs.function.build, jobs.reference->build);
  return jobs;
}

}  // namespace ksweep::source
