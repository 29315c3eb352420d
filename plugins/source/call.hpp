// Compiled code that has been loaded and given its arguments.
#pragma once

#include <ksweep/sdk/run.hpp>

#include "job.hpp"

namespace ksweep::source {

// Its calls throw Failure.
class Call {
 public:
  virtual ~Call() = default;
  virtual void run(Run& run) = 0;
};

// For each argument, a scalar's bits or an array's address on the trial's GPU.
std::vector<Bits> values_of(const Program& program, const Job& job, const Run& run);

// Gives the variable at `address`, which has room for `bytes`, the argument's `value`. The host
// renews a function's arrays before every run, so that they follow fresh input.
void fill_symbol(const Argument& argument, Bits value, void* address, std::size_t bytes,
                 const Job& job, const Run& run);

}  // namespace ksweep::source
