// The C functions that the host calls, in terms of the SDK's classes.
#pragma once

#include <exception>
#include <memory>
#include <new>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "kernel.hpp"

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
    context->host->explain(context->host, message);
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
inline void select_device([[maybe_unused]] const Context& context) {
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) check_cuda(cudaSetDevice(gpu_ordinal(context)), "selecting the GPU");
#endif
#ifdef _OPENMP
  omp_set_num_threads(static_cast<int>(context.raw().threads));
#endif
}

inline ksweep_status call_check_params(const ksweep_kernel* kernel, const ksweep_context* raw) {
  return guarded(raw, [&] {
    static_cast<const KernelSpec*>(kernel->data)->check_params(Context(*raw));
    return KSWEEP_OK;
  });
}

inline ksweep_status call_open(const ksweep_kernel* kernel, const ksweep_context* raw,
                               void** result) {
  return guarded(raw, [&] {
    auto opened = std::make_unique<OpenProblem>();
    opened->spec = static_cast<const KernelSpec*>(kernel->data);
    ProblemState& state = opened->state;
    for (const ParamSpec& param : opened->spec->params) {
      if (param.options.scope == Scope::answer) state.answer_params.push_back(param.name);
    }
    Setup setup(*raw, state);
    select_device(setup);
    state.problem = opened->spec->open(setup);
    double bytes = 0;
    for (const Buffer& buffer : state.buffers) bytes += static_cast<double>(buffer.host.size());
    if (!setup.has_set_work()) setup.work(bytes, "bytes");
    if (!setup.has_set_demand()) setup.demand({.bytes = bytes});
    *result = opened.release();
    return KSWEEP_OK;
  });
}

inline void call_foresee(void* problem, const ksweep_context* const* raw) {
  if (*raw == nullptr) return;
  guarded(*raw, [&] {
    std::vector<Context> trials;
    for (; *raw != nullptr; ++raw) trials.emplace_back(**raw);
    auto& opened = *static_cast<OpenProblem*>(problem);
    opened.spec->foresee(opened.state.problem.get(), trials);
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
      if (run.on_gpu()) state.place_on_gpu(run);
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
      opened.state.reset_outputs(context);
      if (opened.spec->reset) opened.spec->reset(opened.state.problem.get(), context);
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

inline bool answer_passes(OpenProblem& opened, Check& check) {
  bool any_output = false;
  bool any_written = false;
  for (const Buffer& buffer : opened.state.buffers) {
    if (!buffer.is_output || buffer.host.empty()) continue;
    any_output = true;
    any_written = any_written || !buffer.is_untouched();
  }
  if (any_output && !any_written) wrong("the run wrote none of its outputs");

  for (const Buffer& buffer : opened.state.buffers) {
    if (!buffer.compare) continue;
    buffer.compare();
    check.passed("reference");
  }
  if (opened.spec->check) opened.spec->check(opened.state.problem.get(), check);
  return check.has_passed();
}

inline ksweep_status call_verify(void* problem, void* /*trial*/, const ksweep_context* raw) {
  auto& opened = *static_cast<OpenProblem*>(problem);
  Check check(*raw, opened.state);
  const ksweep_status status = guarded(raw, [&] {
    select_device(check);
#ifdef KSWEEP_CUDA
    if (on_gpu(check)) opened.state.download_outputs(check);
#endif
    return answer_passes(opened, check) ? KSWEEP_OK : KSWEEP_UNVERIFIED;
  });
#ifdef KSWEEP_CUDA
  if (status == KSWEEP_WRONG && on_gpu(check)) {
    return guarded(raw, [&] {
      for (unsigned gpu = 0; gpu < raw->gpu_count; ++gpu) {
        opened.state.repair_inputs(Context(*raw, gpu));
      }
      return KSWEEP_WRONG;
    });
  }
#endif
  return status;
}

inline void call_release(const ksweep_variant* /*variant*/, void* trial) {
  delete static_cast<PreparedTrial*>(trial);
}

inline void call_close(void* problem) { delete static_cast<OpenProblem*>(problem); }

}  // namespace ksweep::detail
