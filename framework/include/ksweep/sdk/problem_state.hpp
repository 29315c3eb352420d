// What the SDK keeps beside an author's problem, and the handling of its arrays around a run.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "buffers.hpp"
#include "context.hpp"

namespace ksweep::detail {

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

// A GPU that a trial names twice has its outputs twice.
inline int copy_number(const Context& context, const Buffer& buffer) {
  return gpu_ordinal(context) +
         (buffer.is_output ? static_cast<int>(context.gpu_index()) << 16 : 0);
}

// Where the array is on the trial's device.
inline std::byte* address(const Context& context, Buffer& buffer) {
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) return buffer.on_gpu.at(copy_number(context, buffer)).data();
#else
  static_cast<void>(context);
#endif
  return buffer.host.data();
}

inline void fill(const Context& context, void* memory, int byte, std::size_t bytes) {
  if (bytes == 0) return;
  if (!on_gpu(context)) std::memset(memory, byte, bytes);
#ifdef KSWEEP_CUDA
  if (on_gpu(context)) check_cuda(cudaMemsetAsync(memory, byte, bytes, gpu_stream(context)));
#endif
}

struct ProblemState {
  std::list<Buffer> buffers;
  std::vector<std::string> answer_params;
  std::map<std::string, Cached> references;
  std::map<std::string, Cached> shared;
  std::shared_ptr<void> problem;  // last, so that it is destroyed while its arrays still exist

  void reset_outputs(const Context& context) {
    for (Buffer& buffer : buffers) {
      if (!buffer.is_output) continue;
      if (buffer.initial.empty()) {
        if (context.gpu_index() == 0) buffer.choose_next_poison();
        fill(context, address(context, buffer), buffer.poison, buffer.host.size());
      } else {
        restore(context, buffer);
      }
    }
  }

#ifdef KSWEEP_CUDA
  void place_on_gpu(const Context& context) {
    for (Buffer& buffer : buffers) {
      const int number = copy_number(context, buffer);
      if (!buffer.on_gpu.contains(number)) {
        Phase upload = context.phase("upload");
        DeviceArray<std::byte> copy(buffer.host.size());
        if (!buffer.is_output) copy_and_wait(context, copy.data(), buffer.host.data(), copy.size());
        buffer.on_gpu.emplace(number, std::move(copy));
        buffer.upload_ms = upload.end();
      } else {
        context.host()->add_phase(context.host(), "upload", buffer.upload_ms);
      }
    }
  }

  void download_outputs(const Context& context) {
    const Phase download = context.phase("download");
    for (Buffer& buffer : buffers) {
      if (!buffer.is_output) continue;
      copy_and_wait(context, buffer.host.data(), address(context, buffer), buffer.host.size());
    }
  }

  // A wrong kernel may have written over the inputs that the other trials use.
  void repair_inputs(const Context& context) {
    for (Buffer& buffer : buffers) {
      if (buffer.is_output) continue;
      copy_and_wait(context, address(context, buffer), buffer.host.data(), buffer.host.size());
    }
  }
#endif

 private:
  static void restore(const Context& context, Buffer& buffer) {
    std::byte* target = address(context, buffer);
    if (!on_gpu(context)) std::memcpy(target, buffer.initial.data(), buffer.initial.size());
#ifdef KSWEEP_CUDA
    if (on_gpu(context)) copy_and_wait(context, target, buffer.initial.data(), buffer.host.size());
#endif
  }
};

}  // namespace ksweep::detail
