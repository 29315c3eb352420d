// Runs a plan on the CPU. Threads share each step.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "plan.hpp"

namespace contraction {

// 16, 32 or 64: the widest that this CPU has.
unsigned widest_vector_bytes();

template <class Real>
class Engine {
 public:
  Engine(Plan plan, unsigned threads, unsigned vector_bytes = widest_vector_bytes());

  void run(const Real* values, std::span<Real> output);

 private:
  void run_step(const Step& step, const Real* left, const Real* right);
  void deliver(Real* output) const;

  Plan plan_;
  unsigned threads_;
  unsigned vector_bytes_;
  std::unique_ptr<Real[]> workspace_;
  std::vector<Real> panels_;        // each thread's copy of a block of `left`
  std::vector<Real> partial_sums_;  // of a small result whose depth the threads share
};

}  // namespace contraction
