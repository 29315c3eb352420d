// Adds up the results of a trial's GPUs or ranks. Unlike Run::add_up it takes single precision, and
// a large result does not pass through the host between the GPUs of one process.
#pragma once

#include <memory>

#include "contraction.hpp"

namespace contraction {

// Each part has one, made with its variant.
class Total {
 public:
  Total(const Problem& problem, const ksweep::Run& run);

  // For the end of each part's run. The sum is left with every rank, and on the first GPU.
  void add(const Problem& problem, const ksweep::Run& run) const;

 private:
  template <class Real>
  void add_to_first_gpu(const ksweep::Output<Real>& result, const ksweep::Run& run) const;
  template <class Real>
  void add_over_ranks(const ksweep::Output<Real>& result, const ksweep::Run& run) const;

  ksweep::DeviceArray<std::byte> copy_;  // of this GPU's result, on the first
  std::shared_ptr<CUevent_st> done_;
  ksweep::DeviceArray<double> widened_;  // since ranks add only doubles
};

}  // namespace contraction
