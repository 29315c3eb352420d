// The result is only written, so the work is to keep wide stores flowing. A block takes a tile:
// its x runs along the columns, 16 bytes a thread where the rows are aligned, and its y and z down
// the rows. A thread loads its part of b once, and stores it scaled into several rows.
#include <algorithm>
#include <ksweep/sdk/device.cuh>

#include "problem.hpp"

namespace outer_product {
namespace {

__device__ float scaled(float value, float factor) { return factor * value; }
__device__ float4 scaled(float4 values, float factor) {
  return {factor * values.x, factor * values.y, factor * values.z, factor * values.w};
}

struct Tiling {
  std::size_t rows;
  std::size_t width;  // of a row, in stores
  unsigned rows_per_thread;
  std::size_t tiles_across;
  std::size_t tile_count;
};

template <class Store>
__global__ void multiply(const float* __restrict__ a, const Store* __restrict__ b,
                         Store* __restrict__ result, Tiling tiling) {
  const unsigned row_in_block = threadIdx.z * blockDim.y + threadIdx.y;
  for (std::size_t tile = ksweep::block_in_grid(); tile < tiling.tile_count;
       tile += ksweep::blocks_per_grid()) {
    const std::size_t down = tile / tiling.tiles_across;
    const std::size_t col = (tile - down * tiling.tiles_across) * blockDim.x + threadIdx.x;
    if (col >= tiling.width) continue;
    const Store values = b[col];
    const std::size_t first =
        (down * blockDim.y * blockDim.z + row_in_block) * tiling.rows_per_thread;
    const std::size_t end = std::min(first + tiling.rows_per_thread, tiling.rows);
#pragma unroll 4
    for (std::size_t row = first; row < end; ++row) {
      result[row * tiling.width + col] = scaled(values, a[row]);
    }
  }
}

class Tiles {
 public:
  Tiles(Problem& problem, ksweep::Run& run) : result_(problem.place_for_rows(run)) {}

  void operator()(Problem& problem, ksweep::Run& run) const {
    problem.cols % 4 == 0 ? launch<float4>(problem, run) : launch<float>(problem, run);
    problem.share_rows(run);
  }

 private:
  template <class Store>
  void launch(Problem& problem, ksweep::Run& run) const {
    const auto pieces = [](std::size_t whole, std::size_t piece) {
      return (whole + piece - 1) / piece;
    };
    const ksweep::Shape block = run.block();
    Tiling tiling{problem.own_rows.size(), problem.cols * sizeof(float) / sizeof(Store),
                  static_cast<unsigned>(run.size("rows_per_thread"))};
    tiling.tiles_across = pieces(tiling.width, block.x);
    tiling.tile_count =
        tiling.tiles_across * pieces(tiling.rows, block.y * block.z * tiling.rows_per_thread);
    const auto block_per_tile =
        static_cast<unsigned>(std::clamp<std::size_t>(tiling.tile_count, 1, INT32_MAX));
    run.launch({.grid = run.grid().is_set() ? run.grid() : block_per_tile}, multiply<Store>,
               run.data(problem.a) + problem.own_rows.first,
               reinterpret_cast<const Store*>(run.data(problem.b)),
               reinterpret_cast<Store*>(result_), tiling);
  }

  float* result_;
};

}  // namespace

void add_tiles(ksweep::Kernel<Problem>& kernel) {
  kernel
      .param("rows_per_thread", 4,
             {.scope = ksweep::Scope::speed, .min = 1, .max = 1024, .variants = {"tiles"}})
      .gpu<Tiles>("tiles", {.help = "a block a tile, with 16-byte stores",
                            .async = true,
                            .preferred = true,
                            .splits_over_ranks = true});
}

}  // namespace outer_product
