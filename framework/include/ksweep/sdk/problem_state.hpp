// What the SDK keeps beside an author's problem, and the trial's device as a context names it.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "context.hpp"
#include "cuda.hpp"

namespace ksweep {

class Run;

namespace detail {

// Something built once for several trials.
struct Cached {
  std::shared_ptr<void> value;
  double ms = 0;
};

inline bool on_gpu(const Context& context) { return context.raw().gpu_count > 0; }
inline int gpu_ordinal(const Context& context) {
  return on_gpu(context) ? context.raw().gpus[context.gpu_index()].ordinal : -1;
}

#ifdef KSWEEP_CUDA
inline cudaStream_t gpu_stream(const Context& context) {
  if (!on_gpu(context)) fail("a CPU variant has no CUDA stream; register it with .gpu()");
  return static_cast<cudaStream_t>(context.raw().gpus[context.gpu_index()].stream);
}

inline void copy_and_wait(const Context& context, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_stream(context)), "a copy");
  check_cuda(cudaStreamSynchronize(gpu_stream(context)), "waiting for the GPU");
}
#endif

// Where the array is on the trial's device.
inline void* address(const Context& context, const ksweep_array& array) {
  return on_gpu(context) ? array.gpus[context.gpu_index()] : array.host;
}

inline void fill(const Context& context, void* memory, int byte, std::size_t bytes) {
  if (bytes == 0) return;
  if (!on_gpu(context)) std::memset(memory, byte, bytes);
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) check_cuda(cudaMemsetAsync(memory, byte, bytes, gpu_stream(context)));
#endif
}

struct ProblemState {
  std::map<int, std::shared_ptr<void>> pools;  // of memory, by GPU
  std::vector<const ksweep_array*> arrays;     // without the answers
  std::function<void(Run&)> reference;
  std::vector<std::string> answer_params;
  std::map<std::string, Cached> references;
  std::map<std::string, Cached> shared;
  std::shared_ptr<void> problem;  // last, so that it is destroyed while the rest still exists
};

}  // namespace detail
}  // namespace ksweep
