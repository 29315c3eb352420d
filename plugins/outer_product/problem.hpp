// The Kronecker product of two vectors: result[i * cols + j] = a[i] * b[j]. Each rank computes a
// range of the rows.
#pragma once

#include <ksweep/sdk/kernel.hpp>
#include <map>
#include <memory>

namespace outer_product {

// The result is no ksweep::Output, whose copy on the host would limit a GPU to the host's memory.
class Problem {
 public:
  std::size_t rows, cols;
  ksweep::Input<float> a, b;
  ksweep::WorkShare own_rows;

  explicit Problem(ksweep::Setup& setup);

  // For a variant's constructor: where this rank's first row goes, on the trial's device.
  float* place_for_rows(ksweep::Run& run);
  // For the end of a run: sends those rows to the other ranks, if they are to have them.
  void share_rows(ksweep::Run& run) const;

  void reset(const ksweep::Context& context);
  void check(ksweep::Check& check);

 private:
  std::size_t held_count() const { return held_rows_.size() * cols; }
  float* held_on(const ksweep::Context& context) const;
  void allocate(ksweep::Run& run);
  void check_piece(const float* values, std::size_t first, std::size_t count) const;

  bool gathers_;
  ksweep::WorkShare held_rows_;
  std::unique_ptr<float[]> on_host_;
#ifdef KSWEEP_CUDA
  std::map<int, ksweep::DeviceArray<float>> on_gpus_;
  std::shared_ptr<float> pinned_piece_;
#endif
};

void add_tiles(ksweep::Kernel<Problem>& kernel);
void add_cublas(ksweep::Kernel<Problem>& kernel);

}  // namespace outer_product
