// Making one answer of the outputs of a trial's GPUs or ranks.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "arrays.hpp"
#include "problem_state.hpp"

namespace ksweep::detail {

template <class T>
T* typed_address(const Context& context, const Array<T>& array) {
  return static_cast<T*>(address(context, *array.raw));
}

// Leaves the sum with every rank, and on the first GPU.
template <class T>
void add_up(const ksweep_context& raw, const Output<T>& output) {
  const Context first(raw);
#ifdef KSWEEP_CUDA
  if (raw.gpu_count > 1) {
    std::vector<T> sum(output.size());
    for (unsigned gpu = 0; gpu < raw.gpu_count; ++gpu) {
      const Context own(raw, gpu);
      copy_and_wait(own, output.host.data(), typed_address(own, output), output.host.size_bytes());
      std::transform(sum.begin(), sum.end(), output.host.begin(), sum.begin(), std::plus());
    }
    copy_and_wait(first, typed_address(first, output), sum.data(), output.host.size_bytes());
  }
#endif
  first.ranks().all_reduce(typed_address(first, output), output.size());
}

template <class T>
void gather(const Context& own, const Output<T>& output, WorkShare share) {
  T* whole = typed_address(Context(own.raw()), output);
  if (own.gpu_index() == 0) return own.ranks().all_gather(whole, share);
#ifdef KSWEEP_CUDA
  // The first GPU may still be writing all over its copy.
  check_cuda(cudaStreamSynchronize(gpu_stream(Context(own.raw()))), "waiting for the GPU");
  copy_and_wait(own, whole + share.first, typed_address(own, output) + share.first,
                share.size() * sizeof(T));
#endif
}

}  // namespace ksweep::detail
