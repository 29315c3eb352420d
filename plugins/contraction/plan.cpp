#include "plan.hpp"

#include <algorithm>
#include <map>

namespace contraction {
namespace {

struct Layout {
  Operand operand;
  std::map<Index, std::uint64_t> strides;

  bool has(Index index) const { return strides.contains(index); }
  std::uint64_t stride(Index index) const { return has(index) ? strides.at(index) : 0; }
};

class Planner {
 public:
  Planner(const Network& network, const SlicedOrder& sliced, unsigned parts)
      : network_(network), piece_(sliced.piece) {
    plan_.parts = parts;
    plan_.workspace = parts * static_cast<std::uint64_t>(sliced.workspace);
    for (Index index = 0; index < network.extents.size(); ++index) {
      if (piece_.extents[index] == network.extents[index]) continue;
      cuts_.push_back(index);
      plan_.pieces[plan_.cut_count] = network.extents[index] / piece_.extents[index];
      plan_.slices *= plan_.pieces[plan_.cut_count++];
    }
    std::uint64_t offset = 0;
    for (const Indices& tensor : network.tensors) {
      layouts_.push_back(row_major(tensor, {Operand::Space::values, offset}));
      offset += parts * static_cast<std::uint64_t>(network.size(tensor));
    }
    for (std::size_t i = 0; i < sliced.order.size(); ++i) {
      add_step(sliced.order[i], parts * static_cast<std::uint64_t>(sliced.offsets[i]));
    }
    const Layout output = row_major(network.output, {Operand::Space::output});
    plan_.last = layouts_.back().operand;
    plan_.output = output.operand;
    plan_.delivery = add_dimension(by_stride(network.output, output), layouts_.back(), output);
  }

  const Plan& plan() const { return plan_; }

 private:
  // An index that a tensor has twice takes its diagonal.
  Layout row_major(const Indices& indices, Operand operand) const {
    Layout layout{operand, {}};
    std::uint64_t stride = plan_.parts;
    for (std::size_t i = indices.size(); i-- > 0; stride *= network_.extents[indices[i]]) {
      layout.strides[indices[i]] += stride;
    }
    for (std::size_t cut = 0; cut < cuts_.size(); ++cut) {
      layout.operand.per_piece[cut] = layout.stride(cuts_[cut]) * piece_.extents[cuts_[cut]];
    }
    return layout;
  }

  static Indices by_stride(Indices indices, const Layout& layout) {
    std::ranges::sort(indices, {}, [&](Index index) { return layout.stride(index); });
    return indices;
  }

  Dimension add_dimension(const Indices& indices, const Layout& left, const Layout& right) {
    Dimension dimension{static_cast<std::uint32_t>(plan_.axes.size())};
    for (const Index index : indices) {
      const Axis axis{piece_.extents[index], left.stride(index), right.stride(index)};
      if (axis.extent == 1) continue;
      dimension.size *= axis.extent;
      Axis* inner = dimension.count == 0 ? nullptr : &plan_.axes.back();
      if (inner != nullptr && inner->extent * inner->left == axis.left &&
          inner->extent * inner->right == axis.right) {
        inner->extent *= axis.extent;
      } else {
        plan_.axes.push_back(axis);
        ++dimension.count;
      }
    }
    return dimension;
  }

  void add_step(const Pair& pair, std::uint64_t offset) {
    Layout left = layouts_[pair.left];
    Layout right = pair.right == Pair::none ? Layout{} : layouts_[pair.right];
    Indices batch;
    Indices rows;
    Indices columns;
    Indices depth;
    for (const Index index : pair.all) {
      const bool is_kept = std::ranges::binary_search(pair.kept, index);
      (!is_kept           ? depth
       : !left.has(index) ? columns
       : right.has(index) ? batch
                          : rows)
          .push_back(index);
    }
    // Vectors run along the columns, so those are the longer side.
    if (piece_.size(rows) > piece_.size(columns)) {
      std::swap(left, right);
      std::swap(rows, columns);
    }
    Step step{left.operand, right.operand, offset};
    step.depth = add_dimension(by_stride(depth, right.strides.empty() ? left : right), left, right);

    Layout result{{Operand::Space::workspace, offset}, {}};
    std::uint64_t stride = 1;
    const auto lay_out = [&](const Indices& indices) {
      for (const Index index : indices) {
        result.strides[index] = stride;
        stride *= piece_.extents[index];
      }
      return add_dimension(indices, left, right);
    };
    step.columns = lay_out(by_stride(columns, right));
    result.operand.imaginary = stride;
    stride *= plan_.parts;
    step.rows = lay_out(by_stride(rows, left));
    step.batch = lay_out(by_stride(batch, right));
    plan_.steps.push_back(step);
    layouts_.push_back(std::move(result));
  }

  const Network& network_;
  const Network& piece_;
  Indices cuts_;
  std::vector<Layout> layouts_;  // numbered as in Pair
  Plan plan_;
};

}  // namespace

Plan make_plan(const Network& network, const SlicedOrder& sliced, unsigned parts) {
  return Planner(network, sliced, parts).plan();
}

}  // namespace contraction
