// A problem's arrays on one GPU, each between two guard zones, and the check of a run.
#pragma once

#include <ksweep/sdk/cuda.hpp>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "compare.hpp"

namespace ksweep::source {

class GpuArrays {
 public:
  GpuArrays(const std::vector<Argument>& arguments, cudaStream_t stream);

  // Of the argument with this index.
  void* address(std::size_t index) const { return arrays_[index].data(); }

  // Before a run: renews the guards and the outputs, and the inputs if the last check failed.
  void reset();
  // Takes the outputs as they are for the right answer, but for those that a file gives.
  void adopt_answer();
  // Whether an output's poison could pass for an answer, as an integer's can.
  bool has_plausible_poison() const;
  // Whether there are outputs, and each has something to be compared with.
  bool knows_answer() const;
  // What is wrong after a run; empty if nothing is.
  std::string find_fault();

 private:
  struct Array {
    const Argument* argument;
    unsigned char guard = 0;
    DeviceArray<std::byte> guarded;
    DeviceArray<std::byte> initial;
    DeviceArray<std::byte> expected;
    bool has_expected = false;

    std::byte* data() const;
    bool is(Role role) const { return argument->declared.role == role; }
  };
  enum class Part { before, after, content };
  struct Test {
    const Array* array;
    Part part;
    Comparison comparison;
  };

  DeviceArray<std::byte> upload(const std::string& bytes) const;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void fill(void* to, int byte, std::size_t bytes) const;
  void wait() const;
  std::vector<Test> tests() const;
  std::string describe(const Test& test, const Mismatches& mismatches) const;
  std::string show_element(Element type, const void* array, std::size_t index) const;

  cudaStream_t stream_;
  std::vector<Array> arrays_;  // a scalar's has no memory
  DeviceArray<Mismatches> mismatches_;
  unsigned char integer_poison_ = 0x5A;
  bool are_inputs_intact_ = false;
};

}  // namespace ksweep::source
