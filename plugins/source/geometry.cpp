#include "geometry.hpp"

#include <array>

#include "params.hpp"
#include "ptx_flow.hpp"

namespace ksweep::source {
namespace {

std::array<std::uint64_t, 3> sides_of(Shape shape) { return {shape.x, shape.y, shape.z}; }

std::uint64_t items_of_block(std::size_t axis, Shape block, const Texts& per_block,
                             const Names& names) {
  if (axis >= per_block.size()) return sides_of(block).at(axis);
  const std::uint64_t items = evaluate_count(per_block[axis], names);
  if (items == 0) fail("'", per_block[axis], "' in per_block is 0");
  return items;
}

// A grid that someone has stated is left as it is.
Shape in_clusters(Shape grid, bool is_stated, Shape cluster) {
  if (!grid.is_set()) return grid;
  const Shape whole(round_up(grid.x, cluster.x), round_up(grid.y, cluster.y),
                    round_up(grid.z, cluster.z));
  if (is_stated && whole.volume() != grid.volume()) {
    skip("the grid is no multiple of the cluster, ", cluster.x, 'x', cluster.y, 'x', cluster.z);
  }
  return whole;
}

// Whether the kernel steps from block to block by the function's tile, and not by its own block.
bool shares_tiles(const Program& program, const Job& job, const Entry& entry, const Context& trial,
                  Shape own_block) {
  bool differs = false;
  for (std::size_t axis = 0; axis < program.size.size(); ++axis) {
    const std::uint64_t tile = items_of_block(axis, job.block, trial.list("per_block"), job.names);
    if (!steps_by(entry, axis, tile)) return false;
    differs = differs || tile != sides_of(own_block).at(axis);
  }
  return differs;
}

}  // namespace

Shape shape_of(const Texts& sides, const Names& names) {
  std::array<unsigned, 3> counts{1, 1, 1};
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const std::uint64_t count = evaluate_count(sides[i], names);
    if (count == 0) fail("'", sides[i], "' is 0, so nothing can be launched");
    if (count > INT32_MAX) skip("'", sides[i], "' is ", count, "; a launch holds 2^31-1");
    counts.at(i) = static_cast<unsigned>(count);
  }
  return {counts[0], counts[1], counts[2]};
}

Shape covering_grid(const std::vector<std::uint64_t>& size, Shape block, const Texts& per_block,
                    const Names& names) {
  if (per_block.size() > size.size()) fail("per_block has more sides than size");
  if (size.empty()) return {};
  std::array<unsigned, 3> blocks{1, 1, 1};
  for (std::size_t i = 0; i < size.size(); ++i) {
    const std::uint64_t items = items_of_block(i, block, per_block, names);
    const std::uint64_t needed = std::max<std::uint64_t>((size[i] + items - 1) / items, 1);
    if (needed > INT32_MAX) skip("the size needs ", needed, " blocks; a grid holds 2^31-1");
    blocks.at(i) = static_cast<unsigned>(needed);
  }
  return {blocks[0], blocks[1], blocks[2]};
}

Shape grid_of(const Program& program, const Job& job, const Context& trial) {
  const ksweep_shape swept = trial.raw().grid;
  if (!job.callee.grid.empty()) return shape_of(job.callee.grid, job.names);
  if (swept.x != 0) return {swept.x, swept.y, swept.z};
  return covering_grid(program.size, job.block, trial.list("per_block"), job.names);
}

Launch function_launch(const Program& program, const Job& job, const Entry& entry,
                       const Context& trial) {
  const Callee& callee = job.callee;
  const bool is_stated = !callee.grid.empty() || trial.raw().grid.x != 0;
  return {in_clusters(grid_of(program, job, trial), is_stated, entry.cluster),
          job.has_own_block ? job.block : Shape(),
          evaluate_count(callee.shared.empty() ? trial.text("shared") : callee.shared, job.names)};
}

Launch reference_launch(const Program& program, const Job& job, const Entry& entry,
                        const Context& trial) {
  const Callee& callee = job.callee;
  Shape block = program.size.size() == 3   ? Shape{8, 8, 4}
                : program.size.size() == 2 ? Shape{16, 16}
                                           : Shape{256};
  if (!callee.block.empty()) block = job.block;
  const bool is_tiled = callee.grid.empty() && shares_tiles(program, job, entry, trial, block);
  if (is_tiled) block = job.block;
  Names names = job.names;
  set_block(names, block);
  const Shape grid =
      !callee.grid.empty()
          ? shape_of(callee.grid, names)
          : covering_grid(program.size, block, is_tiled ? trial.list("per_block") : Texts(), names);
  const std::string usual_shared = entry.has_dynamic_shared ? trial.text("shared") : "0";
  return {in_clusters(grid, !callee.grid.empty(), entry.cluster), block,
          evaluate_count(callee.shared.empty() ? usual_shared : callee.shared, names)};
}

}  // namespace ksweep::source
