// A sliced order as batched matrix products over strided memory, in plain data that a device can
// hold. Offsets and strides count reals.
#pragma once

#include <cstdint>
#include <ksweep/sdk/element.hpp>
#include <vector>

#include "slicing.hpp"

namespace contraction {

// One index, or several that lie together, with its stride in two tensors.
struct Axis {
  std::uint64_t extent, left, right;
};

// A run of the plan's axes, the fastest first, that counts as one dimension.
struct Dimension {
  static constexpr unsigned most_axes = 64;

  std::uint32_t first = 0, count = 0;
  std::uint64_t size = 1;

  // Writes where the positions from `start` on lie in the two tensors.
  KSWEEP_HOST_DEVICE void locate(const Axis* all_axes, std::uint64_t start, unsigned positions,
                                 std::uint64_t* lefts, std::uint64_t* rights) const {
    const Axis* axes = all_axes + first;
    std::uint64_t digits[most_axes];
    std::uint64_t left = 0;
    std::uint64_t right = 0;
    for (unsigned a = 0; a < count; ++a) {
      digits[a] = start == 0 ? 0 : start % axes[a].extent;
      start = start == 0 ? 0 : start / axes[a].extent;
      left += digits[a] * axes[a].left;
      right += digits[a] * axes[a].right;
    }
    for (unsigned i = 0; i < positions; ++i) {
      lefts[i] = left;
      rights[i] = right;
      for (unsigned a = 0; a < count; ++a) {
        left += axes[a].left;
        right += axes[a].right;
        if (++digits[a] < axes[a].extent) break;
        digits[a] = 0;
        left -= axes[a].extent * axes[a].left;
        right -= axes[a].extent * axes[a].right;
      }
    }
  }
};

struct Operand {
  enum class Space { values, workspace, output, one };

  Space space = Space::one;
  std::uint64_t offset = 0;
  std::uint64_t imaginary = 1;              // from an element's real part
  std::uint64_t per_piece[most_cuts] = {};  // for each cut index
};

// result[batch][row][part][column] = the sum over `depth` of left * right.
struct Step {
  Operand left, right;
  std::uint64_t result = 0;  // in the workspace
  Dimension batch, rows, columns, depth;
};

struct Plan {
  unsigned parts = 1;  // reals in an element
  std::vector<Axis> axes;
  std::vector<Step> steps;
  // After the steps of a slice, `last` (left) is added to `output` (right) over `delivery`.
  Operand last, output;
  Dimension delivery;

  unsigned cut_count = 0;
  std::uint64_t pieces[most_cuts] = {};  // of each cut index
  std::uint64_t slices = 1;
  std::uint64_t workspace = 0;

  std::uint64_t offset_in_slice(const Operand& operand, std::uint64_t slice) const {
    std::uint64_t offset = operand.offset;
    for (unsigned cut = 0; cut < cut_count; slice /= pieces[cut++]) {
      offset += slice % pieces[cut] * operand.per_piece[cut];
    }
    return offset;
  }
};

Plan make_plan(const Network& network, const SlicedOrder& sliced, unsigned parts);

}  // namespace contraction
