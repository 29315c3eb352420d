// One slice of a plan as work for a BLAS: matrix products, and moves that rearrange the operands
// which are no matrices as they lie. Offsets and strides count elements, real or complex.
#pragma once

#include <variant>

#include "plan.hpp"

namespace contraction {

struct Places {
  std::uint64_t from, to;
};

// Consecutive positions of a dimension. Its axes' left strides are the source's, and their right
// ones the destination's.
struct Stretch {
  Dimension dimension;
  std::uint64_t start = 0, size = 1;
  std::uint64_t packed_stride = 0;  // in a destination that holds only the stretch

  KSWEEP_HOST_DEVICE Places locate(const Axis* axes, std::uint64_t i) const {
    Places places{0, i * packed_stride};
    std::uint64_t rest = start + i;
    for (unsigned a = 0; a < dimension.count; ++a) {
      const Axis axis = axes[dimension.first + a];
      const std::uint64_t higher = a + 1 < dimension.count ? rest / axis.extent : 0;
      const std::uint64_t digit = rest - higher * axis.extent;
      places.from += digit * axis.left;
      places.to += digit * axis.right;
      rest = higher;
    }
    return places;
  }
};

// An element's places are the sums of its places in the three stretches.
struct Move {
  Operand from, to;
  Stretch inner, outer, batch;
  bool adds = false;  // to what the destination holds
};

// Runs of consecutive elements, `leading` apart.
struct Matrix {
  Operand operand;
  std::uint64_t leading, batch_stride;
  bool runs_along_depth = false;
};

// result[batch][row][column] = the sum over the depth of left * right.
struct Product {
  Matrix left, right, result;
  std::uint64_t batch, rows, columns, depth;
  bool adds;
};

struct Schedule {
  std::vector<Axis> axes;
  std::vector<std::variant<Move, Product>> operations;  // the last adds the slice to the output
  std::uint64_t workspace = 0;
};

// `plan` has one part to an element. Rearranged operands lie behind its workspace; a step whose
// operands have more than `room` elements is done in pieces.
Schedule make_schedule(const Plan& plan, std::uint64_t room);

}  // namespace contraction
