#include "problem.hpp"

#include <algorithm>
#include <cmath>

namespace outer_product {
namespace {

constexpr std::size_t piece_count = std::size_t{8} << 20;

const ksweep_gpu* gpu_of(const ksweep::Context& context) { return context.raw().gpus; }

void poison(float* values, std::size_t count) {
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) values[i] = NAN;
}

}  // namespace

Problem::Problem(ksweep::Setup& setup)
    : rows(setup.size("rows")),
      cols(setup.size("cols")),
      a(setup.random<float>(rows, 1, 2)),
      b(setup.random<float>(cols, -2, -1)),
      own_rows(ksweep::WorkShare::of(rows, setup.ranks().index(), setup.ranks().count())),
      gathers_(setup.flag("gather")),
      held_rows_(gathers_ ? ksweep::WorkShare{0, rows} : own_rows) {
  setup.work(1.0 * sizeof(float) * static_cast<double>(rows) * static_cast<double>(cols), "bytes");
}

float* Problem::place_for_rows(ksweep::Run& run) {
  // In turn, so that each sees what the others on its node have left.
  for (unsigned rank = 0; rank < run.ranks().count(); ++rank) {
    if (rank == run.ranks().index()) allocate(run);
    run.ranks().barrier();
  }
  return held_on(run) + (own_rows.first - held_rows_.first) * cols;
}

void Problem::allocate(ksweep::Run& run) {
  if (!run.on_gpu() && !on_host_) {
    on_host_ = ksweep::allocate_on_host<float>(held_count());
    poison(on_host_.get(), held_count());
  }
#ifdef KSWEEP_CUDA
  if (run.on_gpu()) on_gpus_.try_emplace(gpu_of(run)->ordinal, held_count());
#endif
}

float* Problem::held_on([[maybe_unused]] const ksweep::Context& context) const {
#ifdef KSWEEP_CUDA
  if (gpu_of(context) != nullptr) return on_gpus_.at(gpu_of(context)->ordinal).data();
#endif
  return on_host_.get();
}

void Problem::share_rows(ksweep::Run& run) const {
  run.record_share(static_cast<double>(own_rows.size()) / static_cast<double>(rows));
  if (gathers_) run.ranks().all_gather(held_on(run), {own_rows.first * cols, own_rows.end * cols});
}

void Problem::reset(const ksweep::Context& context) {
  if (gpu_of(context) == nullptr) return poison(on_host_.get(), held_count());
#ifdef KSWEEP_CUDA
  if (held_count() == 0) return;
  ksweep::check_cuda(cudaMemsetAsync(held_on(context), 0xFF, held_count() * sizeof(float),
                                     static_cast<cudaStream_t>(gpu_of(context)->stream)));
#endif
}

void Problem::check(ksweep::Check& check) {
  for (std::size_t first = 0; first < held_count(); first += piece_count) {
    const std::size_t count = std::min(piece_count, held_count() - first);
    const float* values = held_on(check) + first;
#ifdef KSWEEP_CUDA
    if (gpu_of(check) != nullptr) {
      const ksweep::Phase download = check.phase("download");
      if (void* pinned = nullptr; !pinned_piece_) {
        ksweep::check_cuda(cudaMallocHost(&pinned, count * sizeof(float)), "pinning host memory");
        pinned_piece_.reset(static_cast<float*>(pinned), cudaFreeHost);
      }
      ksweep::check_cuda(
          cudaMemcpy(pinned_piece_.get(), values, count * sizeof(float), cudaMemcpyDeviceToHost));
      values = pinned_piece_.get();
    }
#endif
    check_piece(values, held_rows_.first * cols + first, count);
  }
  check.passed("reference");
}

// A product is rounded once, so it must be exact. `values` start at element `first` of the result.
void Problem::check_piece(const float* values, std::size_t first, std::size_t count) const {
  constexpr std::size_t stretch = 1 << 14;
  std::size_t first_wrong = count;
#pragma omp parallel for reduction(min : first_wrong)
  for (std::size_t begin = 0; begin < count; begin += stretch) {
    std::size_t row = (first + begin) / cols;
    std::size_t col = (first + begin) % cols;
    for (std::size_t i = begin; i < std::min(begin + stretch, count); ++i) {
      if (values[i] != a.host[row] * b.host[col]) first_wrong = std::min(first_wrong, i);
      if (++col < cols) continue;
      col = 0;
      ++row;
    }
  }
  if (first_wrong == count) return;
  const std::size_t row = (first + first_wrong) / cols;
  const std::size_t col = (first + first_wrong) % cols;
  ksweep::wrong("row ", row, ", column ", col, " is ", values[first_wrong], " instead of ",
                a.host[row] * b.host[col]);
}

}  // namespace outer_product
