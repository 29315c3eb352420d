#include "host_call.hpp"

#include <bit>

namespace ksweep::source {
namespace {

// An exception of the library's must be gone before the library is.
template <class Step>
auto catching(Step step) {
  try {
    return step();
  } catch (const std::exception& error) {
    fail("the code threw: ", error.what());
  } catch (...) {
    fail("the code threw something that is no std::exception");
  }
}

void require_success(cudaError_t error) {
  if (error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidClusterSize) {
    skip("a launch is beyond the GPU's limits: ", cudaGetErrorString(error));
  }
  check_cuda(error, "a launch or CUDA call of the host code");
}

using Pinned = std::unique_ptr<void, cudaError_t (*)(void*)>;

Pinned pinned_copy(const void* array, std::size_t bytes, const Run& run) {
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, std::max<std::size_t>(bytes, 1)),
             "allocating an array for the reference");
  Pinned copy(memory, cudaFreeHost);
  detail::copy_and_wait(run, memory, array, bytes);
  return copy;
}

}  // namespace

HostCall::HostCall(const Program& program, const Job& job, std::shared_ptr<HostLibrary> library,
                   const std::vector<Bits>& values, Run& run)
    : library_(std::move(library)), returned_(returned_output(job.callee, program.arguments)) {
  const ksweep_adapter::EntryPoints& entry_points = library_->entry_points();
  entry_points.last_error();  // which may be an earlier trial's
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Argument& argument = program.arguments[i];
    if (&argument == returned_) returned_address_ = std::bit_cast<void*>(values[i]);
    if (!argument.declared.is_symbol) continue;
    const ksweep_adapter::Symbol symbol = entry_points.find_symbol(i);
    check_cuda(entry_points.last_error(), ("finding the symbol " + argument.declared.name).c_str());
    fill_symbol(argument, values[i], symbol.address, symbol.bytes, job, run);
  }
  runner_.reset(catching([&] { return entry_points.prepare(values.data(), run.stream()); }));
  require_success(entry_points.last_error());
}

void HostCall::run(Run& run) {
  const ksweep_adapter::Outcome outcome = catching([&] { return runner_->run(); });
  const cudaError_t left_behind = library_->entry_points().last_error();
  require_success(outcome.error);
  require_success(left_behind);
  if (outcome.status != 0) fail("the code returned the status ", outcome.status);
  if (!outcome.has_number || returned_ == nullptr) return;
  const Element type = returned_->declared.type;
  if (!type.is_real() && !holds(type, outcome.number))
    wrong("it returned ", to_text(outcome.number), ", which is no ", name_of(type));
  const Bits bits = encode(type, outcome.number);
  detail::copy_and_wait(run, returned_address_, &bits, type.bytes);
}

void run_host_reference(const Program& program, const Job& job,
                        const std::shared_ptr<HostLibrary>& library, Run& run) {
  const std::vector<Bits> on_gpu = values_of(program, job, run);
  std::vector<Bits> values = on_gpu;
  std::map<std::size_t, Pinned> copies;
  for (std::size_t i = 0; i < values.size() && !job.callee.names_gpu_work(); ++i) {
    const Argument& argument = program.arguments[i];
    if (!argument.is_array()) continue;
    Pinned copy = pinned_copy(std::bit_cast<void*>(on_gpu[i]), argument.bytes(), run);
    values[i] = std::bit_cast<Bits>(copy.get());
    copies.emplace(i, std::move(copy));
  }
  HostCall call(program, job, library, values, run);
  call.run(run);
  check_cuda(cudaDeviceSynchronize(), "its launch");
  for (const auto& [i, copy] : copies) {
    const Argument& argument = program.arguments[i];
    if (argument.declared.role != Role::output) continue;
    detail::copy_and_wait(run, std::bit_cast<void*>(on_gpu[i]), copy.get(), argument.bytes());
  }
}

}  // namespace ksweep::source
