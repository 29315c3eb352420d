#include "engine.hpp"

#include <omp.h>

#include <ksweep/sdk/host_memory.hpp>

#include "tile.hpp"

namespace contraction {
namespace {

constexpr std::uint64_t least_shared_work = 1 << 16;
constexpr std::uint64_t most_partial_sums = 1 << 16;  // for each thread

std::uint64_t count_ranges(std::uint64_t size, std::uint64_t step) {
  return (size + step - 1) / step;
}

// Takes one digit off `number`.
Range take_range(std::uint64_t& number, std::uint64_t size, std::uint64_t step) {
  const std::uint64_t start = number % count_ranges(size, step) * step;
  number /= count_ranges(size, step);
  return {start, std::min(step, size - start)};
}

// How much of each dimension a task takes.
struct Tiling {
  std::uint64_t batch, rows, columns, depth;
  std::uint64_t tiles = 0;  // for each share of the depth
  std::uint64_t shares = 1;
};

Tiling choose_tiling(const Step& step, unsigned parts, unsigned threads) {
  const std::uint64_t matrix = parts * step.rows.size * step.columns.size;
  Tiling tiling{
      std::clamp<std::uint64_t>(least_shared_work / matrix / step.depth.size, 1, tile_batch),
      tile_rows / parts, tile_columns, step.depth.size};
  const auto count_tiles = [&] {
    return count_ranges(step.batch.size, tiling.batch) * count_ranges(step.rows.size, tiling.rows) *
           count_ranges(step.columns.size, tiling.columns);
  };
  const auto is_coarse = [&] { return threads > 1 && count_tiles() < 4 * threads; };
  if (is_coarse() && matrix * step.batch.size <= most_partial_sums &&
      step.depth.size >= threads * block_depth) {
    tiling.depth = count_ranges(step.depth.size, threads);
    tiling.shares = count_ranges(step.depth.size, tiling.depth);
  } else {
    while (is_coarse() && tiling.columns > 64) tiling.columns /= 2;
  }
  tiling.tiles = count_tiles();
  return tiling;
}

template <class Real, unsigned parts>
[[gnu::flatten]] void multiply_narrow(const Tile<Real>& tile) {
  TileProduct<Real, parts, 16>(tile).run();
}

#ifdef __x86_64__
template <class Real, unsigned parts>
[[gnu::flatten, gnu::target("avx2,fma")]] void multiply_avx2(const Tile<Real>& tile) {
  TileProduct<Real, parts, 32>(tile).run();
}

template <class Real, unsigned parts>
[[gnu::flatten, gnu::target("avx512f,fma")]] void multiply_avx512(const Tile<Real>& tile) {
  TileProduct<Real, parts, 64>(tile).run();
}
#endif

template <class Real, unsigned parts>
auto* multiplier_for([[maybe_unused]] unsigned vector_bytes) {
#ifdef __x86_64__
  if (vector_bytes == 64) return &multiply_avx512<Real, parts>;
  if (vector_bytes == 32) return &multiply_avx2<Real, parts>;
#endif
  return &multiply_narrow<Real, parts>;
}

}  // namespace

unsigned widest_vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

template <class Real>
Engine<Real>::Engine(Plan plan, unsigned threads, unsigned vector_bytes)
    : plan_(std::move(plan)),
      threads_(threads),
      vector_bytes_(vector_bytes),
      workspace_(ksweep::allocate_on_host<Real>(plan_.workspace)),
      panels_(std::size_t{threads} * tile_rows * block_depth),
      partial_sums_(threads * most_partial_sums) {}

template <class Real>
void Engine<Real>::run(const Real* values, std::span<Real> output) {
  static constexpr Real one[2] = {1, 0};
  std::ranges::fill(output, 0);
  for (std::uint64_t slice = 0; slice < plan_.slices; ++slice) {
    const auto address = [&](const Operand& operand) -> const Real* {
      if (operand.space == Operand::Space::values)
        return values + plan_.offset_in_slice(operand, slice);
      return operand.space == Operand::Space::one ? one : workspace_.get() + operand.offset;
    };
    for (const Step& step : plan_.steps) run_step(step, address(step.left), address(step.right));
    deliver(output.data() + plan_.offset_in_slice(plan_.output, slice));
  }
}

template <class Real>
void Engine<Real>::run_step(const Step& step, const Real* left, const Real* right) {
  const std::uint64_t size = plan_.parts * step.batch.size * step.rows.size * step.columns.size;
  const unsigned threads = step.depth.size < least_shared_work / size ? 1 : threads_;
  const Tiling tiling = choose_tiling(step, plan_.parts, threads);
  const auto multiply = plan_.parts == 2 ? multiplier_for<Real, 2>(vector_bytes_)
                                         : multiplier_for<Real, 1>(vector_bytes_);
  Real* result = workspace_.get() + step.result;
  const auto run_task = [&](std::uint64_t task, std::size_t thread) {
    const std::uint64_t share = task / tiling.tiles;
    Tile<Real> tile{&step,
                    plan_.axes.data(),
                    left,
                    right,
                    share == 0 ? result : partial_sums_.data() + share * most_partial_sums,
                    panels_.data() + thread * tile_rows * block_depth};
    tile.rows = take_range(task, step.rows.size, tiling.rows);
    tile.columns = take_range(task, step.columns.size, tiling.columns);
    tile.batch = take_range(task, step.batch.size, tiling.batch);
    tile.depth = take_range(task, step.depth.size, tiling.depth);
    multiply(tile);
  };
  const std::uint64_t tasks = tiling.tiles * tiling.shares;
  if (threads == 1) {
    for (std::uint64_t task = 0; task < tasks; ++task) run_task(task, 0);
    return;
  }
#pragma omp parallel for schedule(guided) num_threads(threads)
  for (std::uint64_t task = 0; task < tasks; ++task) run_task(task, omp_get_thread_num());
  for (std::uint64_t share = 1; share < tiling.shares; ++share) {
    for (std::uint64_t i = 0; i < size; ++i)
      result[i] += partial_sums_[share * most_partial_sums + i];
  }
}

template <class Real>
void Engine<Real>::deliver(Real* output) const {
  const Real* last = workspace_.get() + plan_.last.offset;
  const std::uint64_t size = plan_.delivery.size;
#pragma omp parallel for num_threads(threads_) if (size > least_shared_work)
  for (std::uint64_t start = 0; start < size; start += tile_columns) {
    const Range range{start, std::min<std::uint64_t>(size - start, tile_columns)};
    const Offsets<tile_columns> at(plan_.delivery, plan_.axes.data(), range);
    for (unsigned part = 0; part < plan_.parts; ++part) {
      for (unsigned i = 0; i < range.size; ++i) {
        output[at.right[i] + part] += last[at.left[i] + part * plan_.last.imaginary];
      }
    }
  }
}

template class Engine<float>;
template class Engine<double>;

}  // namespace contraction
