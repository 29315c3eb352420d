// A bare .cu file as a kernel. docs/source-kernels.md is the manual.
#include <future>
#include <ksweep/plugin.hpp>
#include <random>

#include "loader.hpp"
#include "params.hpp"
#include "support/environment.hpp"
#include "symbols.hpp"
#include "uses.hpp"

namespace ksweep::source {
namespace {

std::string architecture_at_hand(const Context& trial) {
  const int gpu = detail::gpu_ordinal(trial);
  return detail::concatenate("sm_", detail::gpu_attribute(cudaDevAttrComputeCapabilityMajor, gpu),
                             detail::gpu_attribute(cudaDevAttrComputeCapabilityMinor, gpu));
}

class Problem {
 public:
  static void choose_scopes(const Context& sweep, Scopes& scopes) {
    source::choose_scopes(sweep, scopes);
    // Only here, before anything runs, are a trial's parameters at hand.
    Names names = names_of(sweep);
    set_block(names, {sweep.raw().block.x, sweep.raw().block.y, sweep.raw().block.z});
    check_scalars(read_arguments(sweep.list("arguments"), sweep.raw().directory, names), names);
    parse_callee(sweep.text("function"), "function");
  }

  static void check_params(const Context& context) {
    const Program program(context);
    for (const Argument& argument : program.arguments) {
      for (const auto* bytes : {&argument.initial, &argument.expected}) {
        if (*bytes) context.hash_input((*bytes)->data(), (*bytes)->size());
      }
    }
    work_of(context, program.names);
    parse_callee(context.text("reference"), "reference");
    require_declared(program.arguments, program.outline);
    // The jobs of one submission must agree, though each node may have its own copy of the toolkit.
    const bool is_submitted = !setting(frozen_file_variable).empty();
    const Toolkit toolkit = find_toolkit();
    std::string code = program.source.hash + (is_submitted ? toolkit.nvcc : toolkit.identity);
    // Nothing that might be stale is resumed.
    if (!program.source.is_hash_complete && !is_submitted)
      code += std::to_string(std::random_device()());
    context.hash_input(code.data(), code.size());
  }

  static TrialCheck compile(const Context& problem, const std::vector<Context>& trials,
                            const std::string& architecture) {
    const auto program = std::make_shared<Program>(problem);
    const auto compiler = std::make_shared<Compiler>(program->source, problem.text("compiler"));
    const auto loader = std::make_shared<Loader>(*program, *compiler);
    compiler->compile_ahead(loader->builds_for(trials, architecture), problem.raw().threads);
    return [program, compiler, loader, architecture](const Context& trial) {
      check_jobs(*program, *compiler, trial, architecture);
      if (const std::optional<Job> reference = jobs_of(*program, trial, architecture).reference)
        check_job(*program, *compiler, loader->reference_for(*reference, trial), trial);
    };
  }

  explicit Problem(Setup& setup)
      : program(setup),
        compiler(program.source, setup.text("compiler")),
        loader(program, compiler) {
    add_arrays(program.arguments, program.names, setup);
    if (const std::string name = setup.text("reference"); !name.empty()) {
      setup.reference(name, [this](Run& run) {
        loader.run_reference(*jobs_of(program, run, architecture_at_hand(run)).reference, run);
      });
    }
    Work bytes{0, "bytes"};
    for (const Argument& argument : program.arguments) {
      if (argument.declared.role != Role::scratch && !argument.twin)
        bytes.amount += static_cast<double>(argument.bytes());
    }
    const std::optional<Work> stated = work_of(setup, program.names);
    const Work work = stated.value_or(bytes);
    setup.work(work.amount, work.unit.c_str());
    // A kernel need not read all of its input.
    if (!stated) setup.demand({.bytes = bytes.amount, .is_estimate = true});
  }

  void foresee(const std::vector<Context>& trials) {
    const std::vector<Build> builds = loader.builds_for(trials, architecture_at_hand(trials[0]));
    // Making the GPU's context takes as long as compiling, so the two overlap.
    const auto waking =
        std::async(std::launch::async, cudaSetDevice, detail::gpu_ordinal(trials[0]));
    compiler.compile_ahead(builds, trials[0].raw().threads);
    waking.wait();
  }

  Program program;
  Compiler compiler;
  Loader loader;
};

// What an application needs to build the same code.
void note_build(const CheckedJob& checked, const std::string& ptx, const Run& run) {
  Texts flags;
  for (const auto& [name, value] : checked.job.build.macros) {
    flags.push_back(detail::concatenate("-D", name, '=', value));
  }
  if (const std::string own = checked.job.build.architecture + 'a'; contains(ptx, ".target " + own))
    flags.push_back(target_option(own));
  std::ranges::copy(run.list("options"), std::back_inserter(flags));
  run.note("flags", flags);
  run.note("function", checked.name());
}

class Trial {
 public:
  Trial(Problem& problem, Run& run) {
    const CheckedJobs checked =
        check_jobs(problem.program, problem.compiler, run, architecture_at_hand(run));
    note_build(checked.function, problem.compiler.get(checked.function.job.build).ptx, run);
    if (!checked.warning.empty()) run.warn(checked.warning);
    if (!checked.why_unverified.empty()) run.mark_unverified(checked.why_unverified);
    call_ = problem.loader.load(checked.function, run);
  }

  void operator()(Problem& /*problem*/, Run& run) { call_->run(run); }

 private:
  std::unique_ptr<Call> call_;
};

Kernel<Problem> describe() {
  const Texts none;
  return kernel<Problem>("source", "a bare .cu file; parameters in CAPITALS are its macros")
      .path("file", {.help = "the CUDA source", .scope = Scope::code})
      .param("function", "",
             {.help = "a kernel, a host function or a call; empty if there is only one kernel",
              .scope = Scope::speed})
      .param("arguments", none,
             {.help = "as 'out float y[n]', 'float x[n] = random' and 'int n'", .required = true})
      .param("size", none, {.help = "the items in x, y and z that the grid must cover"})
      .param("per_block", none,
             {.help = "the items that a block covers; else one a thread", .scope = Scope::speed})
      .param("shared", "0", {.help = "bytes of dynamic shared memory", .scope = Scope::speed})
      .param("reference", "", {.help = "the same, for what gives the right answer"})
      .param("defines", none,
             {.help = "computed macros, as 'WIDTH = block_x'", .scope = Scope::speed})
      .param("options", none,
             {.help = "for the compiler, as --use_fast_math or -Iinclude", .scope = Scope::code})
      .param("compiler", "auto",
             {.help = "auto leaves to nvcc what NVRTC refuses",
              .scope = Scope::code,
              .choices = {"auto", "nvrtc", "nvcc"}})
      .param("work", "", {.help = "for the throughput, as '2 * n^3 flop'; else the arrays' bytes"})
      .open_params_with_speed_capitals()
      .gpu<Trial>("cuda", {.help = "compiled for the GPU at hand"});
}

}  // namespace
}  // namespace ksweep::source

KSWEEP_PLUGIN(ksweep::source::describe());
