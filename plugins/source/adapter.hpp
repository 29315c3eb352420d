// What joins a file's host code to this plugin. Both sides are compiled with this text, the file's
// as C++17.
#ifndef KSWEEP_ADAPTER_HPP
#define KSWEEP_ADAPTER_HPP

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ksweep_adapter {

// How a call ended.
struct Outcome {
  cudaError_t error = cudaSuccess;
  long long status = 0;  // any other enumeration that it returned, as cuBLAS's
  bool has_number = false;
  long double number = 0;
};

class Runner {
 public:
  virtual ~Runner() = default;
  virtual Outcome run() = 0;
};

struct Symbol {
  void* address;  // on the GPU; null if it has none
  std::size_t bytes;
};

// What the compiled file exports as `ksweep_entry_points`. Arguments go by their number.
struct EntryPoints {
  Runner* (*prepare)(const std::uint64_t* values, cudaStream_t stream);
  Symbol (*find_symbol)(std::size_t argument);
  // A kernel of the file's module, by which to find the others.
  cudaFunction_t (*any_kernel)();
  // The file has a CUDA runtime of its own.
  cudaError_t (*last_error)();
};

template <class T>
T value_of(const std::uint64_t& bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <class T>
Symbol symbol_of(const T& variable) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, static_cast<const void*>(&variable));
  return {address, sizeof(T)};
}

template <class Work>
Outcome outcome_of(Work& work) {
  using Result = decltype(work());
  Outcome outcome;
  if constexpr (std::is_same_v<Result, cudaError_t>) {
    outcome.error = work();
  } else if constexpr (std::is_enum_v<Result>) {
    outcome.status = static_cast<long long>(work());
  } else if constexpr (std::is_arithmetic_v<Result>) {
    outcome.number = static_cast<long double>(work());
    outcome.has_number = true;
  } else {
    work();
  }
  return outcome;
}

template <class Code,
          bool = std::is_invocable_v<std::add_lvalue_reference_t<std::invoke_result_t<Code&>>>>
class RunnerOf : public Runner {
 public:
  explicit RunnerOf(const Code& code) : code_(code) {}
  Outcome run() override { return outcome_of(code_); }

 private:
  Code code_;
};

// Code that returns something to call is the preparation of that.
template <class Code>
class RunnerOf<Code, true> : public Runner {
 public:
  explicit RunnerOf(const Code& code) : code_(code), work_(code_()) {}
  Outcome run() override { return outcome_of(work_); }

 private:
  Code code_;
  std::invoke_result_t<Code&> work_;
};

template <class Code>
Runner* runner_of(const Code& code) {
  return new RunnerOf<Code>(code);
}

}  // namespace ksweep_adapter

#endif  // KSWEEP_ADAPTER_HPP
