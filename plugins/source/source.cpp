// A bare .cu file as a kernel. docs/source-kernels.md is the manual.
#include <future>
#include <ksweep/plugin.hpp>
#include <random>

#include "arguments.hpp"
#include "params.hpp"
#include "ptx.hpp"
#include "support/environment.hpp"
#include "uses.hpp"

namespace ksweep::source {
namespace {

SourceFile source_of(const Context& context) {
  return read_source(context.text("file"), context.list("options"), context.raw().directory);
}

void hash_contents(const Context& context, const std::vector<Argument>& arguments) {
  for (const Argument& argument : arguments) {
    for (const auto* bytes : {&argument.initial, &argument.expected}) {
      if (*bytes) context.hash_input((*bytes)->data(), (*bytes)->size());
    }
  }
}

// Device code, loaded.
class Library {
 public:
  explicit Library(std::string cubin) : cubin_(std::move(cubin)) {
    check_cuda(
        cudaLibraryLoadData(&handle_, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "loading the compiled code");
  }
  ~Library() { cudaLibraryUnload(handle_); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  const void* kernel(const Entry& entry) const {
    cudaKernel_t found = nullptr;
    check_cuda(cudaLibraryGetKernel(&found, handle_, entry.symbol.c_str()), "finding the kernel");
    return found;
  }

 private:
  std::string cubin_;  // CUDA may read it until it is unloaded
  cudaLibrary_t handle_ = nullptr;
};

// The values of a launch's arguments.
class Values {
 public:
  Values(const std::vector<Argument>& arguments, const Run& run, const Names& names)
      : values_(arguments.size()) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      values_[i] = arguments[i].is_array()
                       ? reinterpret_cast<Bits>(detail::address(run, *arguments[i].array))
                       : scalar_value(arguments[i].declared, names);
      addresses_.push_back(&values_[i]);
    }
  }

  void** addresses() { return addresses_.data(); }

 private:
  std::vector<Bits> values_;
  std::vector<void*> addresses_;
};

class Problem {
 public:
  static void choose_scopes(const Context& sweep, Scopes& scopes) {
    source::choose_scopes(sweep, scopes);
  }

  static void check_params(const Context& context) {
    Names names = names_of(context);
    hash_contents(context,
                  read_arguments(context.list("arguments"), context.raw().directory, names));
    size_of(context, names);
    work_of(context, names);
    const SourceFile source = source_of(context);
    // The jobs of one submission must agree, though each node may have its own copy of the toolkit.
    const bool is_submitted = !setting(frozen_file_variable).empty();
    const Toolkit toolkit = find_toolkit();
    std::string code = source.hash + (is_submitted ? toolkit.nvcc : toolkit.identity);
    // Nothing that might be stale is resumed.
    if (!source.is_hash_complete && !is_submitted) code += std::to_string(std::random_device()());
    context.hash_input(code.data(), code.size());
  }

  explicit Problem(Setup& setup)
      : names(names_of(setup)),
        arguments(read_arguments(setup.list("arguments"), setup.raw().directory, names)),
        size(size_of(setup, names)),
        compiler(source_of(setup), setup.text("compiler")) {
    add_arrays(arguments, names, setup);
    if (const std::string name = setup.text("reference"); !name.empty()) {
      setup.reference(name, [this](Run& run) { run_reference(run); });
    }
    Work bytes{0, "bytes"};
    for (const Argument& argument : arguments) {
      if (argument.declared.role != Role::scratch)
        bytes.amount += static_cast<double>(argument.bytes());
    }
    const std::optional<Work> stated = work_of(setup, names);
    const Work work = stated.value_or(bytes);
    setup.work(work.amount, work.unit.c_str());
    // A kernel need not read all of its input.
    if (!stated) setup.demand({.bytes = bytes.amount, .is_estimate = true});
  }

  void foresee(const std::vector<Context>& trials) {
    std::vector<Build> builds;
    for (const Context& trial : trials) {
      try {
        builds.push_back(build_of(trial));
      } catch (const Failure&) {
        continue;  // the trial will meet it again
      }
    }
    // Making the GPU's context takes as long as compiling, so the two overlap.
    const auto waking =
        std::async(std::launch::async, cudaSetDevice, detail::gpu_ordinal(trials[0]));
    compiler.compile_ahead(builds, trials[0].raw().threads);
    waking.wait();
  }

  Build build_of(const Context& trial) const {
    const int gpu = detail::gpu_ordinal(trial);
    return {
        detail::concatenate("sm_", detail::gpu_attribute(cudaDevAttrComputeCapabilityMajor, gpu),
                            detail::gpu_attribute(cudaDevAttrComputeCapabilityMinor, gpu)),
        macros_of(trial, names_of(trial, names)),
        instantiation(trial.text("function"), "function") +
            instantiation(trial.text("reference"), "reference")};
  }

  // Trials that differ only in their launch share their code.
  std::shared_ptr<Library> load(const Build& build) {
    std::erase_if(libraries_, [](const auto& known) { return known.second.expired(); });
    std::shared_ptr<Library> library = libraries_[build.key()].lock();
    if (!library) library = std::make_shared<Library>(compiler.get(build).cubin);
    libraries_[build.key()] = library;
    return library;
  }

  Entry find_reference(const Run& run) {
    Entry entry = find_entry(compiler.get(build_of(run)).ptx, run.text("reference"), "reference");
    require_fit(entry, arguments);
    return entry;
  }

  Names names;
  std::vector<Argument> arguments;
  std::vector<std::uint64_t> size;
  Compiler compiler;

 private:
  // The first trial to need it lends its macros and its scalars.
  void run_reference(Run& run) {
    const Shape block = size.size() == 3   ? Shape{8, 8, 4}
                        : size.size() == 2 ? Shape{16, 16}
                                           : Shape{256};
    const std::shared_ptr<Library> library = load(build_of(run));
    Values values(arguments, run, names_of(run, names));
    run.launch_loaded({covering_grid(size, block, {}, names), block},
                      library->kernel(find_reference(run)), values.addresses());
    // The code may be unloaded now.
    check_cuda(cudaStreamSynchronize(run.stream()), "its launch");
  }

  std::map<std::string, std::weak_ptr<Library>> libraries_;
};

void warn_of_idle_axes(const Run& run, const Entry& entry, const Build& build,
                       const SourceFile& source) {
  Texts warnings;
  Texts ignored;
  if (run.block().y > 1 && !entry.reads_y) ignored.emplace_back("threadIdx.y");
  if (run.block().z > 1 && !entry.reads_z) ignored.emplace_back("threadIdx.z");
  if (!ignored.empty()) {
    warnings.push_back(entry.name + " ignores " + join(ignored, " and ") +
                       ", so threads repeat each other's work");
  }
  Texts uses = run.list("defines");
  for (const char* list : {"per_block", "arguments"}) uses.push_back(join(run.list(list), " "));
  uses.insert(uses.end(), {run.text("shared"), build.appendix});
  for (const ksweep_value& param : run.params()) {
    if (!is_in_capitals(param.name) || !source.is_hash_complete) continue;
    if (mentions(source.code, param.name) || mentions(join(uses, " "), param.name)) continue;
    warnings.push_back(std::string("nothing uses ") + param.name);
  }
  if (!warnings.empty()) run.warn(join(warnings, "; "));
}

// Empty if every output has an answer from elsewhere. `reference` is a symbol, or empty.
std::string why_unverified(const std::vector<Argument>& arguments, const Entry& entry,
                           const std::string& reference) {
  for (const Argument& argument : arguments) {
    const Declaration& declared = argument.declared;
    if (declared.role != Role::output || !declared.expected.empty()) continue;
    if (reference.empty())
      return "nothing gives the answer for " + declared.name + "; name a reference";
    if (reference == entry.symbol) return entry.name + " is its own reference; write a plain one";
  }
  return "";
}

class Trial {
 public:
  Trial(Problem& problem, Run& run) {
    const Names names = names_of(run, problem.names);
    const Build build = problem.build_of(run);
    const std::string& ptx = problem.compiler.get(build).ptx;
    const std::string reference =
        run.text("reference").empty() ? "" : problem.find_reference(run).symbol;
    const Entry entry = find_entry(ptx, run.text("function"), "function", reference);
    require_fit(entry, problem.arguments);
    warn_of_idle_axes(run, entry, build, problem.compiler.source());
    if (const std::string why = why_unverified(problem.arguments, entry, reference); !why.empty()) {
      run.mark_unverified(why);
    }

    if (!run.grid().is_set())
      launch_.grid = covering_grid(problem.size, run.block(), run.list("per_block"), names);
    launch_.shared_bytes = evaluate_count(run.text("shared"), names);
    library_ = problem.load(build);
    kernel_ = library_->kernel(entry);
    values_.emplace(problem.arguments, run, names);
  }

  void operator()(Problem& /*problem*/, Run& run) {
    run.launch_loaded(launch_, kernel_, values_->addresses());
  }

 private:
  std::shared_ptr<Library> library_;
  const void* kernel_ = nullptr;
  Launch launch_;
  std::optional<Values> values_;
};

Kernel<Problem> describe() {
  const Texts none;
  return kernel<Problem>("source", "a bare .cu file; parameters in CAPITALS are its macros")
      .path("file", {.help = "the CUDA source", .scope = Scope::code})
      .param("function", "",
             {.help = "the kernel, as name or name<TILE>; empty if there is only one",
              .scope = Scope::speed})
      .param("arguments", none,
             {.help = "as 'out float y[n]', 'float x[n] = random' and 'int n'", .required = true})
      .param("size", none, {.help = "the items in x, y and z that the grid must cover"})
      .param("per_block", none,
             {.help = "the items that a block covers; else one a thread", .scope = Scope::speed})
      .param("shared", "0", {.help = "bytes of dynamic shared memory", .scope = Scope::speed})
      .param("reference", "", {.help = "a kernel in the file that gives the right answer"})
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
      .gpu<Trial>("cuda", {.help = "compiled for the GPU at hand", .async = true});
}

}  // namespace
}  // namespace ksweep::source

KSWEEP_PLUGIN(ksweep::source::describe());
