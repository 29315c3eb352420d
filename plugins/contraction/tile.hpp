// One thread's part of a step. It gathers blocks of the two tensors straight into the panels of a
// matrix product, so no tensor is transposed (Matthews, 2018; Springer and Bientinesi, 2018). A
// complex product is a real one with twice the rows and depth (Van Zee's 1m method, 2020).
#pragma once

#include <algorithm>
#include <cstring>

#include "plan.hpp"

namespace contraction {

// The most of each dimension in a tile or a block. Rows and depth count reals.
inline constexpr unsigned tile_rows = 240;
inline constexpr unsigned tile_columns = 512;
inline constexpr unsigned tile_batch = 256;
inline constexpr unsigned block_depth = 256;
// With fewer columns, vectors would be nearly empty.
inline constexpr unsigned least_vector_columns = 4;

struct Range {
  std::uint64_t start, size;
};

template <class Real>
struct Tile {
  const Step* step;
  const Axis* axes;
  const Real* left;
  const Real* right;
  Real* result;  // all of it
  Real* panels;  // room for tile_rows * block_depth
  Range batch, rows, columns, depth;
};

template <unsigned most>
struct Offsets {
  std::uint64_t left[most], right[most];

  Offsets(const Dimension& dimension, const Axis* axes, Range range) {
    dimension.locate(axes, range.start, range.size, left, right);
  }
};

template <class Real, unsigned parts, unsigned vector_bytes>
class TileProduct {
 public:
  explicit TileProduct(const Tile<Real>& tile)
      : tile_(tile),
        step_(*tile.step),
        batch_(step_.batch, tile.axes, tile.batch),
        rows_(step_.rows, tile.axes, tile.rows),
        columns_(step_.columns, tile.axes, tile.columns) {}

  void run() const {
    for (std::uint64_t done = 0; done < tile_.depth.size; done += block_depth / parts) {
      const Range range{tile_.depth.start + done,
                        std::min<std::uint64_t>(tile_.depth.size - done, block_depth / parts)};
      const Offsets<block_depth> depth(step_.depth, tile_.axes, range);
      for (unsigned b = 0; b < tile_.batch.size; ++b) {
        const std::uint64_t row = (tile_.batch.start + b) * step_.rows.size + tile_.rows.start;
        const Block block{tile_.left + batch_.left[b],
                          tile_.right + batch_.right[b],
                          tile_.result + row * parts * step_.columns.size + tile_.columns.start,
                          depth,
                          static_cast<unsigned>(range.size),
                          done != 0};
        if (step_.columns.size < least_vector_columns) {
          multiply_scalars(block);
        } else {
          multiply_panels(block);
        }
      }
    }
  }

 private:
  // A panel's rows and a strip's two vectors take 12 of AVX2's 16 registers.
  static constexpr unsigned lanes = vector_bytes / sizeof(Real);
  static constexpr unsigned strip_width = 2 * lanes;
  static constexpr unsigned panel_height = 6;
  using Vector [[gnu::vector_size(vector_bytes)]] = Real;

  struct Block {
    const Real* left;
    const Real* right;
    Real* result;
    const Offsets<block_depth>& depth;
    unsigned depth_size;
    bool adds;  // to what the result holds
  };

  void multiply_scalars(const Block& block) const {
    for (unsigned r = 0; r < tile_.rows.size; ++r) {
      for (unsigned c = 0; c < tile_.columns.size; ++c) {
        Real sums[2] = {};
        for (unsigned k = 0; k < block.depth_size; ++k) {
          const Real* a = block.left + rows_.left[r] + block.depth.left[k];
          const Real* b = block.right + columns_.right[c] + block.depth.right[k];
          if constexpr (parts == 1) {
            sums[0] += *a * *b;
          } else {
            sums[0] += *a * *b - a[step_.left.imaginary] * b[step_.right.imaginary];
            sums[1] += *a * b[step_.right.imaginary] + a[step_.left.imaginary] * *b;
          }
        }
        for (unsigned part = 0; part < parts; ++part) {
          Real& out = block.result[(r * parts + part) * step_.columns.size + c];
          out = block.adds ? out + sums[part] : sums[part];
        }
      }
    }
  }

  void multiply_panels(const Block& block) const {
    const unsigned height = tile_.rows.size * parts;
    const unsigned depth = block.depth_size * parts;
    pack_panels(block);
    alignas(64) Real strip[block_depth * strip_width];
    for (unsigned c = 0; c < tile_.columns.size; c += strip_width) {
      const unsigned width = std::min<unsigned>(tile_.columns.size - c, strip_width);
      pack_strip(block, columns_.right + c, width, strip);
      for (unsigned r = 0; r < height; r += panel_height) {
        const Corner corner{block.result + r * step_.columns.size + c,
                            std::min(height - r, panel_height), width, block.adds};
        const Real* panel = tile_.panels + r * depth;
        if (corner.height > 4) {
          multiply<6>(panel, strip, depth, corner);
        } else if (corner.height > 2) {
          multiply<4>(panel, strip, depth, corner);
        } else {
          multiply<2>(panel, strip, depth, corner);
        }
      }
    }
  }

  // [panel][depth][row]. The row after an odd last one is zeros.
  void pack_panels(const Block& block) const {
    const unsigned depth = block.depth_size * parts;
    const auto row_start = [&](unsigned row) {
      return tile_.panels + row / panel_height * panel_height * depth + row % panel_height;
    };
    for (unsigned r = 0; r < tile_.rows.size; ++r) {
      Real* out = row_start(r * parts);
      for (unsigned k = 0; k < block.depth_size; ++k, out += parts * panel_height) {
        const Real* element = block.left + rows_.left[r] + block.depth.left[k];
        out[0] = *element;
        if constexpr (parts == 2) {
          out[1] = element[step_.left.imaginary];
          out[panel_height] = -element[step_.left.imaginary];
          out[panel_height + 1] = *element;
        }
      }
    }
    if (tile_.rows.size * parts % 2 == 0) return;
    for (unsigned k = 0; k < depth; ++k) row_start(tile_.rows.size)[k * panel_height] = 0;
  }

  // [depth][part][column].
  void pack_strip(const Block& block, const std::uint64_t* columns, unsigned width,
                  Real* out) const {
    bool is_whole = width == strip_width;
    for (unsigned c = 1; c < width; ++c) is_whole &= columns[c] == columns[0] + c;
    for (unsigned k = 0; k < block.depth_size; ++k) {
      for (unsigned part = 0; part < parts; ++part, out += strip_width) {
        const Real* from = block.right + block.depth.right[k] + part * step_.right.imaginary;
        if (is_whole) {
          std::memcpy(out, from + columns[0], strip_width * sizeof(Real));
        } else if (width == strip_width) {
          for (unsigned c = 0; c < strip_width; ++c) out[c] = from[columns[c]];
        } else {
          std::memset(out, 0, strip_width * sizeof(Real));
          for (unsigned c = 0; c < width; ++c) out[c] = from[columns[c]];
        }
      }
    }
  }

  struct Corner {
    Real* start;
    unsigned height, width;
    bool adds;
  };

  template <unsigned height>
  void multiply(const Real* panel, const Real* strip, unsigned depth, const Corner& corner) const {
    Vector sums[height][2] = {};
    for (unsigned k = 0; k < depth; ++k, panel += panel_height, strip += strip_width) {
      Vector low;
      Vector high;
      std::memcpy(&low, strip, vector_bytes);
      std::memcpy(&high, strip + lanes, vector_bytes);
#pragma GCC unroll 6
      for (unsigned r = 0; r < height; ++r) {
        sums[r][0] += panel[r] * low;
        sums[r][1] += panel[r] * high;
      }
    }
#pragma GCC unroll 12
    for (unsigned i = 0; i < 2 * height; ++i) {
      const unsigned first = i % 2 * lanes;
      if (i / 2 >= corner.height || first >= corner.width) continue;
      Real* out = corner.start + i / 2 * step_.columns.size + first;
      Vector sum = sums[i / 2][i % 2];
      if (corner.width - first >= lanes) {
        Vector old = {};
        if (corner.adds) std::memcpy(&old, out, vector_bytes);
        sum += old;
        std::memcpy(out, &sum, vector_bytes);
      } else {
        for (unsigned c = 0; c < corner.width - first; ++c)
          out[c] = corner.adds ? out[c] + sum[c] : sum[c];
      }
    }
  }

  const Tile<Real>& tile_;
  const Step& step_;
  Offsets<tile_batch> batch_;
  Offsets<tile_rows> rows_;
  Offsets<tile_columns> columns_;
};

}  // namespace contraction
