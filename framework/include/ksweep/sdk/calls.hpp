// The C functions that the host calls, in terms of the SDK's classes.
#pragma once

#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "kernel.hpp"
#include "memory_pool.hpp"

namespace ksweep::detail {

struct OpenProblem {
  const KernelSpec* spec;
  ProblemState state;
};

struct PreparedPart {
  std::vector<Fit> fits;
  PartState state;
  Body body;
};

// A part for each GPU, or one for the CPU.
using PreparedTrial = std::vector<PreparedPart>;

inline unsigned local_parts(const ksweep_context& raw) { return std::max(raw.gpu_count, 1U); }

// Runs `call`, which returns a status, and lets no exception out.
template <class Call>
ksweep_status guarded(const ksweep_context* context, Call call) noexcept {
  const auto explain = [context](ksweep_status status, const char* message) {
#ifdef KSWEEP_CUDA
    // An error left in this plugin's runtime would be blamed on its next trial.
    if (context->gpu_count > 0) cudaGetLastError();
#endif
    // With no message, the host has given the reason itself.
    if (*message != '\0') context->host->explain(context->host, message);
    return status;
  };
  try {
    return call();
  } catch (const Failure& failure) {
    return explain(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return explain(KSWEEP_OUT_OF_MEMORY, "an allocation failed (std::bad_alloc)");
  } catch (const std::exception& error) {
    return explain(KSWEEP_ERROR, error.what());
  } catch (...) {
    return explain(KSWEEP_ERROR, "the plugin threw something that is no std::exception");
  }
}

// The plugin has its own CUDA runtime, so only it can see that one of its launches failed.
inline void check_launches([[maybe_unused]] const Context& context) {
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) check_cuda(cudaGetLastError(), "a launch or CUDA call");
#endif
}

// The plugin's OpenMP runtime, too, may not be the host's.
inline void set_threads([[maybe_unused]] const Context& context) {
#ifdef _OPENMP
  omp_set_num_threads(static_cast<int>(context.raw().threads));
#endif
}

inline void select_device(const Context& context) {
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) check_cuda(cudaSetDevice(gpu_ordinal(context)), "selecting the GPU");
#endif
  set_threads(context);
}

inline ksweep_status call_choose_scopes(const ksweep_kernel* kernel, const ksweep_context* raw,
                                        std::uint32_t* raw_scopes) {
  return guarded(raw, [&] {
    const KernelSpec& spec = *static_cast<const KernelSpec*>(kernel->data);
    Scopes scopes;
    for (std::uint32_t i = 0; i < raw->param_count; ++i) {
      scopes[raw->params[i].name] = static_cast<Scope>(raw_scopes[i]);
    }
    for (const ParamSpec& declared : spec.params) scopes.erase(declared.name);
    spec.choose_scopes(Context(*raw), scopes);
    for (std::uint32_t i = 0; i < raw->param_count; ++i) {
      const auto chosen = scopes.find(raw->params[i].name);
      if (chosen != scopes.end()) raw_scopes[i] = static_cast<std::uint32_t>(chosen->second);
    }
    return KSWEEP_OK;
  });
}

inline ksweep_status call_check_params(const ksweep_kernel* kernel, const ksweep_context* raw) {
  return guarded(raw, [&] {
    static_cast<const KernelSpec*>(kernel->data)->check_params(Context(*raw));
    return KSWEEP_OK;
  });
}

inline ksweep_status call_reference(void* problem, const ksweep_context* raw) {
  return guarded(raw, [&] {
    ProblemState& state = static_cast<OpenProblem*>(problem)->state;
    PreparedPart part;
    Run run(Context(*raw), state, part.fits, part.state);
    select_device(run);
    state.reference(run);
    check_launches(run);
    return KSWEEP_OK;
  });
}

inline ksweep_status call_open(const ksweep_kernel* kernel, const ksweep_context* raw,
                               void** result) {
  return guarded(raw, [&] {
    if (raw->host->size < sizeof(ksweep_host)) fail("the plugin needs a newer ksweep than this");
    auto opened = std::make_unique<OpenProblem>();
    opened->spec = static_cast<const KernelSpec*>(kernel->data);
    ProblemState& state = opened->state;
    for (const ParamSpec& param : opened->spec->params) {
      if (param.options.scope == Scope::answer) state.answer_params.push_back(param.name);
    }
    Setup setup(*raw, state, call_reference);
    select_device(setup);
    state.problem = opened->spec->open(setup);
    *result = opened.release();
    return KSWEEP_OK;
  });
}

inline std::vector<Context> contexts_of(const ksweep_context* const* list) {
  std::vector<Context> contexts;
  for (; *list != nullptr; ++list) contexts.emplace_back(**list);
  return contexts;
}

inline ksweep_status call_compile(const ksweep_kernel* kernel, const ksweep_context* problem,
                                  const ksweep_context* const* raw, const char* architecture,
                                  ksweep_status* statuses) {
  return guarded(problem, [&] {
    const std::vector<Context> trials = contexts_of(raw);
    const TrialCheck check = static_cast<const KernelSpec*>(kernel->data)
                                 ->compile(Context(*problem), trials, architecture);
    for (const Context& trial : trials) {
      *statuses++ = guarded(&trial.raw(), [&] { return check(trial), KSWEEP_OK; });
    }
    return KSWEEP_OK;
  });
}

inline void call_foresee(void* problem, const ksweep_context* const* raw) {
  if (*raw == nullptr) return;
  guarded(*raw, [&] {
    auto& opened = *static_cast<OpenProblem*>(problem);
    opened.spec->foresee(opened.state.problem.get(), contexts_of(raw));
    return KSWEEP_OK;
  });
}

inline ksweep_status call_prepare(const ksweep_variant* variant, void* problem,
                                  const ksweep_context* raw, void** result) {
  return guarded(raw, [&] {
    ProblemState& state = static_cast<OpenProblem*>(problem)->state;
    const auto& spec = *static_cast<const VariantSpec*>(variant->data);
    auto trial = std::make_unique<PreparedTrial>(local_parts(*raw));
    for (unsigned gpu = 0; PreparedPart & part : *trial) {
      Run run(Context(*raw, gpu++), state, part.fits, part.state);
      select_device(run);
#ifdef KSWEEP_CUDA
      std::optional<PooledAllocation> pooled;
      if (run.on_gpu() && static_cast<OpenProblem*>(problem)->spec->pools_memory)
        pooled.emplace(run, state);
#endif
      part.body = spec.prepare(state.problem.get(), run);
      check_launches(run);
    }
    *result = trial.release();
    return KSWEEP_OK;
  });
}

inline ksweep_status call_reset(void* problem, void* /*trial*/, const ksweep_context* raw) {
  return guarded(raw, [&] {
    auto& opened = *static_cast<OpenProblem*>(problem);
    for (unsigned gpu = 0; gpu < local_parts(*raw); ++gpu) {
      const Context context(*raw, gpu);
      select_device(context);
      opened.spec->reset(opened.state.problem.get(), context);
    }
    return KSWEEP_OK;
  });
}

inline ksweep_status call_run(const ksweep_variant* /*variant*/, void* problem, void* prepared,
                              const ksweep_context* raw) {
  return guarded(raw, [&] {
    auto& trial = *static_cast<PreparedTrial*>(prepared);
    for (unsigned gpu = 0; PreparedPart & part : trial) {
      Run run(Context(*raw, gpu++), static_cast<OpenProblem*>(problem)->state, part.fits,
              part.state);
      if (trial.size() > 1) select_device(run);
      set_threads(run);
      part.state.combining.clear();
      part.body(run);
      check_launches(run);
      if (run.parts() > 1) raw->host->end_share(raw->host, run.gpu_index(), part.state.share);
    }
    for (const PreparedPart& part : trial) {
      for (const std::function<void()>& step : part.state.combining) step();
    }
    return KSWEEP_OK;
  });
}

inline ksweep_status call_verify(void* problem, void* /*trial*/, const ksweep_context* raw) {
  return guarded(raw, [&] {
    auto& opened = *static_cast<OpenProblem*>(problem);
    Check check(*raw, opened.state);
    select_device(check);
    opened.spec->check(opened.state.problem.get(), check);
    return check.has_passed() ? KSWEEP_OK : KSWEEP_UNVERIFIED;
  });
}

inline ksweep_status call_save(void* problem, void* /*trial*/, const ksweep_context* raw) {
  return guarded(raw, [&] {
    auto& opened = *static_cast<OpenProblem*>(problem);
    Save save(*raw);
    select_device(save);
    opened.spec->save(opened.state.problem.get(), save);
    return KSWEEP_OK;
  });
}

inline void call_release(const ksweep_variant* /*variant*/, void* trial) {
  delete static_cast<PreparedTrial*>(trial);
}

inline void call_close(void* problem) { delete static_cast<OpenProblem*>(problem); }

}  // namespace ksweep::detail
