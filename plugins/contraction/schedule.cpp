#include "schedule.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace contraction {
namespace {

std::uint64_t aligned(std::uint64_t offset) { return (offset + 63) / 64 * 64; }

struct Part {
  std::uint64_t start, size;
};

std::vector<Part> parts_of(std::uint64_t whole, std::uint64_t most) {
  std::vector<Part> parts;
  for (std::uint64_t start = 0; start < whole; start += most) {
    parts.push_back({start, std::min(most, whole - start)});
  }
  return parts;
}

// An operand of a step. Its dimensions have its own strides alone, as their left ones.
struct Factor {
  Operand operand;
  Dimension batch, kept, depth;
  std::optional<Matrix> in_place;
};

// The most of each dimension in one product.
struct Piece {
  std::uint64_t batch, rows, columns, depth;
};

class Scheduler {
 public:
  Scheduler(const Plan& plan, std::uint64_t room) : plan_(plan), room_(room) {
    schedule_.axes = plan.axes;
    schedule_.workspace = plan.workspace;
    for (const Step& step : plan.steps) add_step(step);
    add_delivery();
  }

  Schedule take() { return std::move(schedule_); }

 private:
  // Axes that lie together in one operand may not in the other.
  Dimension one_side(const Dimension& both, std::uint64_t Axis::* side) {
    std::vector<Axis>& axes = schedule_.axes;
    Dimension dimension{static_cast<std::uint32_t>(axes.size()), 0, both.size};
    for (const Axis& axis : std::span(plan_.axes).subspan(both.first, both.count)) {
      if (dimension.count != 0 && axes.back().extent * axes.back().left == axis.*side) {
        axes.back().extent *= axis.extent;
      } else {
        axes.push_back({axis.extent, axis.*side, 0});
        ++dimension.count;
      }
    }
    return dimension;
  }

  std::uint64_t stride(const Dimension& dimension) const {
    return dimension.count == 0 ? 0 : schedule_.axes[dimension.first].left;
  }

  Factor factor_of(const Step& step, const Operand& operand, const Dimension& kept,
                   std::uint64_t Axis::* side) {
    Factor factor{operand, one_side(step.batch, side), one_side(kept, side),
                  one_side(step.depth, side)};
    if (factor.batch.count > 1 || factor.kept.count > 1 || factor.depth.count > 1) return factor;
    for (const bool along_depth : {true, false}) {
      const Dimension& inner = along_depth ? factor.depth : factor.kept;
      const Dimension& outer = along_depth ? factor.kept : factor.depth;
      const std::uint64_t leading = outer.size == 1 ? inner.size : stride(outer);
      if ((inner.size == 1 || stride(inner) == 1) && leading >= inner.size) {
        factor.in_place = Matrix{operand, leading, stride(factor.batch), along_depth};
      }
    }
    return factor;
  }

  Piece choose_piece(const Step& step, bool moves_left, bool moves_right) const {
    Piece piece{step.batch.size, step.rows.size, step.columns.size, step.depth.size};
    for (;;) {
      const std::uint64_t rows = moves_left ? piece.rows : 0;
      const std::uint64_t columns = moves_right ? piece.columns : 0;
      if (rows + columns <= room_ / piece.batch / piece.depth) return piece;
      std::uint64_t& longest = piece.batch > 1                          ? piece.batch
                               : piece.depth >= std::max(rows, columns) ? piece.depth
                               : rows > columns                         ? piece.rows
                                                                        : piece.columns;
      if (longest == 1) return piece;
      longest = (longest + 1) / 2;
    }
  }

  // A piece of an operand, where it lies or else moved to `offset` in the workspace.
  Matrix provide(const Factor& factor, Part batch, Part kept, Part depth, std::uint64_t offset) {
    if (factor.in_place) {
      Matrix matrix = *factor.in_place;
      matrix.operand.offset += batch.start * stride(factor.batch) +
                               kept.start * stride(factor.kept) +
                               depth.start * stride(factor.depth);
      return matrix;
    }
    // The runs follow the source's, so that neighbouring threads read neighbouring elements.
    const bool along_depth =
        kept.size == 1 || (depth.size > 1 && stride(factor.depth) < stride(factor.kept));
    Move move{factor.operand,
              {Operand::Space::workspace, offset},
              {factor.kept, kept.start, kept.size},
              {factor.depth, depth.start, depth.size},
              {factor.batch, batch.start, batch.size, kept.size * depth.size}};
    if (along_depth) std::swap(move.inner, move.outer);
    move.inner.packed_stride = 1;
    move.outer.packed_stride = move.inner.size;
    schedule_.operations.emplace_back(move);
    schedule_.workspace =
        std::max(schedule_.workspace, offset + batch.size * kept.size * depth.size);
    return {move.to, move.inner.size, move.batch.packed_stride, along_depth};
  }

  void add_step(const Step& step) {
    const Factor left = factor_of(step, step.left, step.rows, &Axis::left);
    const Factor right = factor_of(step, step.right, step.columns, &Axis::right);
    const Piece piece = choose_piece(step, !left.in_place, !right.in_place);
    const std::uint64_t right_at = aligned(plan_.workspace);
    const std::uint64_t left_at =
        right_at + (right.in_place ? 0 : aligned(piece.batch * piece.columns * piece.depth));
    const std::uint64_t width = step.columns.size;
    const std::uint64_t area = step.rows.size * width;
    for (const Part batch : parts_of(step.batch.size, piece.batch)) {
      for (const Part depth : parts_of(step.depth.size, piece.depth)) {
        Product product{.batch = batch.size, .depth = depth.size, .adds = depth.start != 0};
        for (const Part columns : parts_of(width, piece.columns)) {
          product.right = provide(right, batch, columns, depth, right_at);
          product.columns = columns.size;
          for (const Part rows : parts_of(step.rows.size, piece.rows)) {
            if (columns.start == 0 || rows.size < step.rows.size) {
              product.left = provide(left, batch, rows, depth, left_at);
            }
            product.rows = rows.size;
            const std::uint64_t corner = batch.start * area + rows.start * width + columns.start;
            product.result = {{Operand::Space::workspace, step.result + corner}, width, area};
            schedule_.operations.emplace_back(product);
          }
        }
      }
    }
  }

  // The inner stretch begins with the output's fastest axis, and the outer one with the source's.
  void add_delivery() {
    const Dimension& all = plan_.delivery;
    const auto axes = std::span(plan_.axes).subspan(all.first, all.count);
    const auto fastest = std::ranges::min_element(axes, {}, &Axis::left) - axes.begin();
    Dimension inner{all.first, std::min(all.count, std::max<std::uint32_t>(fastest, 1))};
    for (const Axis& axis : axes.first(inner.count)) inner.size *= axis.extent;
    const Dimension outer{all.first + inner.count, all.count - inner.count, all.size / inner.size};
    schedule_.operations.emplace_back(Move{.from = plan_.last,
                                           .to = plan_.output,
                                           .inner = {inner, 0, inner.size},
                                           .outer = {outer, 0, outer.size},
                                           .adds = true});
  }

  const Plan& plan_;
  std::uint64_t room_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Plan& plan, std::uint64_t room) {
  return Scheduler(plan, room).take();
}

}  // namespace contraction
