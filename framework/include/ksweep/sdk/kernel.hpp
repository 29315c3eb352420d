// Describing a kernel: its parameters, outputs and variants.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.hpp"
#include "run.hpp"
#include "save.hpp"
#include "setup.hpp"

namespace ksweep {

enum class Scope {
  problem = KSWEEP_SCOPE_PROBLEM,  // changes the input; the problem is built anew
  answer = KSWEEP_SCOPE_ANSWER,    // keeps the input and changes the answer, as a BFS source does
  speed = KSWEEP_SCOPE_SPEED,      // changes only the time, as items a thread do
  code = KSWEEP_SCOPE_CODE,  // the same, but the problem is built with it, as with a source file
  unused = KSWEEP_SCOPE_UNUSED,  // only for an undeclared parameter, which is then refused
};

// Of a sweep's undeclared parameters, by name.
using Scopes = std::map<std::string, Scope>;

// Throws what preparing the trial would, as far as that is known without a device.
using TrialCheck = std::function<void(const Context& trial)>;

struct ParamOptions {
  std::string help;
  Scope scope = Scope::problem;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;   // for a path: generator prefixes, as "kron" in "kron:20"
  std::vector<std::string> variants;  // those that a trial parameter applies to; empty for all
  bool required = false;              // the default gives only the type
  bool optional = false;  // the same, but it may be left out; it is then neither passed nor stored
  bool follows_input = false;  // if it is left out, Setup::settle may replace the default
};

struct VariantOptions {
  std::string help;
  bool async = false;      // only enqueues work on run.stream(), so the gated timer can be used
  bool preferred = false;  // the "default" for its kind of device; otherwise the first one is
  Shape block;             // the default block; 256 if not set
  bool fixed_block = false;
  bool fixed_grid = false;
  bool serial = false;     // a CPU variant that ignores `threads`
  bool uses_host = false;  // a GPU variant that also works on the CPU, so nothing runs beside it
  bool reports_time = false;
  // It is prepared and called once for each GPU or rank, and does that one's Run::share.
  bool splits_over_gpus = false;  // in turn, so it should only enqueue its work
  bool splits_over_ranks = false;
  // Its constructor depends on the input's values. Otherwise fresh input shows whether it does.
  bool reads_input = false;
  bool starts_gpu_program = false;  // a CPU variant whose trials are a GPU's; see abi.h
};

// Short for VariantOptions{.async = true}.
struct Async {
  operator VariantOptions() const { return {.async = true}; }
};
constexpr Async async;

namespace detail {

using Body = std::function<void(Run&)>;

struct ParamSpec {
  std::string name;
  ksweep_value value;  // without its pointers
  std::string text;
  std::vector<std::string> list;
  ParamOptions options;
};

struct VariantSpec {
  std::string name;
  bool gpu;
  VariantOptions options;
  std::function<Body(void* problem, Run&)> prepare;
};

// A kernel, with its problem's type erased.
struct KernelSpec {
  std::string name;
  std::string help;
  bool open_params = false;
  bool pools_memory = false;
  bool speed_capitals = false;
  std::vector<ParamSpec> params;
  std::vector<std::string> outputs;
  std::string cost;
  std::vector<VariantSpec> variants;
  std::function<void(const Context&, Scopes&)> choose_scopes;
  std::function<void(const Context&)> check_params;
  std::function<std::shared_ptr<void>(Setup&)> open;
  std::function<void(void* problem, Check&)> check;
  std::function<void(void* problem, Save&)> save;
  std::function<void(void* problem, const Context&)> reset;
  std::function<void(void* problem, const std::vector<Context>&)> foresee;
  std::function<TrialCheck(const Context&, const std::vector<Context>&, const std::string&)>
      compile;
};

}  // namespace detail

// Problem is built by Problem(Setup&). It may have `void check(Check&)`, and
// `static void check_params(const Context&)`, which throws to refuse an experiment before it runs.
// One with memory of its own has `void reset(const Context&)`, which poisons it before each run,
// and one that compiles code has `void foresee(const std::vector<Context>& coming_trials)`.
// For --arch, that one may have `static TrialCheck compile(problem, trials, architecture)` too.
// `void save(Save&)` writes the answer in a form of its own.
// With open parameters, `static void choose_scopes(const Context&, Scopes&)` may correct theirs.
template <class Problem>
class Kernel {
 public:
  Kernel(std::string name, std::string help) {
    spec_.name = std::move(name);
    spec_.help = std::move(help);
    spec_.open = [](Setup& setup) { return std::make_shared<Problem>(setup); };
    if constexpr (requires { &Problem::check; }) {
      spec_.check = [](void* problem, Check& check) {
        static_cast<Problem*>(problem)->check(check);
      };
    }
    if constexpr (requires(Problem& problem, Save& save) { problem.save(save); }) {
      spec_.save = [](void* problem, Save& save) { static_cast<Problem*>(problem)->save(save); };
    }
    if constexpr (requires { &Problem::choose_scopes; })
      spec_.choose_scopes = &Problem::choose_scopes;
    if constexpr (requires { &Problem::check_params; }) spec_.check_params = &Problem::check_params;
    if constexpr (requires(Problem& problem, const Context& run) { problem.reset(run); }) {
      spec_.reset = [](void* problem, const Context& run) {
        static_cast<Problem*>(problem)->reset(run);
      };
    }
    if constexpr (requires { TrialCheck(Problem::compile(std::declval<Context>(), {}, "")); })
      spec_.compile = &Problem::compile;
    if constexpr (requires { &Problem::foresee; }) {
      spec_.foresee = [](void* problem, const std::vector<Context>& trials) {
        static_cast<Problem*>(problem)->foresee(trials);
      };
    }
  }

  // The default gives the type: an integer, a real, a bool, text or a vector of strings.
  template <class T>
  Kernel& param(std::string name, const T& fallback, ParamOptions options = {}) {
    detail::ParamSpec param{.name = std::move(name), .options = std::move(options)};
    if constexpr (std::is_integral_v<T>) {
      param.value.type = std::is_same_v<T, bool> ? KSWEEP_BOOLEAN : KSWEEP_INTEGER;
      param.value.integer = static_cast<std::int64_t>(fallback);
    } else if constexpr (std::is_floating_point_v<T>) {
      param.value.type = KSWEEP_REAL;
      param.value.real = fallback;
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      param.value.type = KSWEEP_TEXT_LIST;
      param.list = fallback;
    } else {
      param.value.type = KSWEEP_TEXT;
      param.text = fallback;
    }
    spec_.params.push_back(std::move(param));
    return *this;
  }

  // A file, relative to the experiment. It is required unless `fallback` is given.
  Kernel& path(std::string name, ParamOptions options = {}, const std::string& fallback = "") {
    options.required = fallback.empty();
    param(std::move(name), fallback, std::move(options));
    spec_.params.back().value.type = KSWEEP_PATH;
    return *this;
  }

  // Accepts undeclared parameters too, as part of the problem.
  Kernel& open_params() {
    spec_.open_params = true;
    return *this;
  }

  // The same, but those with no lower-case letter, such as TILE, have Scope::speed.
  Kernel& open_params_with_speed_capitals() {
    spec_.speed_capitals = true;
    return open_params();
  }

  // A DeviceArray that a variant's constructor makes or drops then takes microseconds and does not
  // wait for the GPU. Until the constructor ends, only run.stream() may use it.
  Kernel& pooled_memory() {
    spec_.pools_memory = true;
    return *this;
  }

  Kernel& outputs(std::vector<std::string> names) {
    spec_.outputs = std::move(names);
    return *this;
  }

  // Where right answers differ in worth: the output that ranks them before their times do, the
  // least first.
  Kernel& cost(std::string output) {
    spec_.cost = std::move(output);
    return *this;
  }

  // A variant is a function, body(Problem&, Run&), all of which is timed...
  template <class Function>
  Kernel& gpu(std::string name, VariantOptions options, Function body) {
    return add(std::move(name), true, std::move(options), from_function(std::move(body)));
  }
  template <class Function>
  Kernel& gpu(std::string name, Function body) {
    return gpu(std::move(name), {}, std::move(body));
  }
  template <class Function>
  Kernel& cpu(std::string name, VariantOptions options, Function body) {
    return add(std::move(name), false, std::move(options), from_function(std::move(body)));
  }
  template <class Function>
  Kernel& cpu(std::string name, Function body) {
    return cpu(std::move(name), {}, std::move(body));
  }

  // ...or a class: Variant(Problem&, Run&) prepares a trial, and operator()(Problem&, Run&) is
  // timed. Preparing may allocate and make rearranged copies of the input.
  template <class Variant>
  Kernel& gpu(std::string name, VariantOptions options = {}) {
    return add(std::move(name), true, std::move(options), from_class<Variant>);
  }
  template <class Variant>
  Kernel& cpu(std::string name, VariantOptions options = {}) {
    return add(std::move(name), false, std::move(options), from_class<Variant>);
  }

  const detail::KernelSpec& spec() const { return spec_; }

 private:
  using Prepare = std::function<detail::Body(void*, Run&)>;

  template <class Function>
  static Prepare from_function(Function body) {
    return [body](void* problem, Run& /*run*/) -> detail::Body {
      return [body, problem](Run& run) mutable { body(*static_cast<Problem*>(problem), run); };
    };
  }

  template <class Variant>
  static detail::Body from_class(void* erased, Run& preparing) {
    auto* problem = static_cast<Problem*>(erased);
    return [variant = std::make_shared<Variant>(*problem, preparing), problem](Run& run) {
      (*variant)(*problem, run);
    };
  }

  Kernel& add(std::string name, bool gpu, VariantOptions options, Prepare prepare) {
#ifndef KSWEEP_CUDA
    if (gpu) return *this;
#endif
    spec_.variants.push_back({std::move(name), gpu, std::move(options), std::move(prepare)});
    return *this;
  }

  detail::KernelSpec spec_;
};

template <class Problem>
Kernel<Problem> kernel(std::string name, std::string help = "") {
  return {std::move(name), std::move(help)};
}

}  // namespace ksweep
