// A block's shape only numbers its threads, x fastest: any shape gives the same sum.
#include <ksweep/sdk/device.cuh>
#include <numeric>

#include "batches.hpp"
#include "problem.hpp"

namespace pi {
namespace {

__device__ void add_to_value(double share, double* value) {
  share = ksweep::block_sum(share);
  if (ksweep::thread_in_block() == 0) atomicAdd(value, share);
}

__global__ void store_terms(Terms terms, double* stored) {
  const std::size_t index = ksweep::thread_in_grid();
  if (index < terms.count) stored[index] = terms.at(index);
}

__global__ void add_terms(Terms terms, double* value) {
  double sum = 0;
  for (const std::size_t index : ksweep::grid_stride(terms.count)) sum += terms.at(index);
  add_to_value(sum * terms.scale(), value);
}

// As a parameter the table of distances is in constant memory, and costs no loads.
__global__ void add_chunks(const __grid_constant__ Chunks chunks, double* value) {
  double sum = 0;
  for (const std::size_t number : ksweep::grid_stride(chunks.count())) {
    sum += chunks.sum<1>(number);
  }
  const std::size_t done = chunks.count() * Chunks::length;
  for (const std::size_t index : ksweep::grid_stride(chunks.terms.count - done)) {
    sum += chunks.terms.at(done + index);
  }
  add_to_value(sum * chunks.terms.scale(), value);
}

}  // namespace

void tutorial(Problem& problem, ksweep::Run& run) {
  const Terms& terms = problem.terms;
  ksweep::Phase allocating = run.phase("allocate");
  const ksweep::DeviceArray<double> on_gpu(terms.count);
  const auto on_host = ksweep::allocate_on_host<double>(terms.count);
  run.zero(on_gpu);  // or the last run's terms might still be there
  allocating.end();

  ksweep::Phase computing = run.phase("kernel");
  run.launch({.grid = run.blocks_for(terms.count)}, store_terms, terms, on_gpu);
  ksweep::check_cuda(cudaStreamSynchronize(run.stream()));
  computing.end();

  ksweep::Phase copying = run.phase("copy");
  run.copy(on_host.get(), on_gpu.data(), terms.count);
  copying.end();

  const ksweep::Phase adding = run.phase("sum");
  const auto add = [stored = on_host.get()](std::size_t first, std::size_t end) {
    return std::accumulate(stored + first, stored + end, 0.0);
  };
  const double value = add_batches(terms.count, 1, add) * terms.scale();
  run.copy(run.data(problem.value), &value, 1);
}

void reduction(Problem& problem, ksweep::Run& run) {
  run.zero(problem.value);
  run.launch(add_terms, problem.own_terms(run), problem.value);
  run.add_up(problem.value);
}

void tuned(Problem& problem, ksweep::Run& run) {
  run.zero(problem.value);
  run.launch(add_chunks, Chunks(problem.own_terms(run)), problem.value);
  run.add_up(problem.value);
}

}  // namespace pi
