// The CPU variant's order and slices, with each pair as a matrix product on cuBLAS.
#include "cublas/handle.hpp"
#include "fitting.hpp"
#include "move.hpp"
#include "total.hpp"

namespace contraction {
namespace {

// Rearranged operands get what the intermediates leave of the workspace, but at least this.
constexpr std::uint64_t least_room_bytes = 32 << 20;

class OnCublas {
 public:
  OnCublas(Problem& problem, ksweep::Run& run)
      : handle_(run.stream()), one_(run.upload(problem.one())), total_(problem, run) {
    const SlicedOrder sliced = slice_to_fit(problem, run);
    const std::size_t bytes = problem.element_bytes();
    // cuBLAS keeps a complex number together, so the plan counts whole elements.
    plan_ = make_plan(problem.network, sliced, 1);
    const std::uint64_t left_over = run.size("workspace") / bytes - plan_.workspace;
    schedule_ = make_schedule(plan_, std::max(left_over, least_room_bytes / bytes));
    axes_ = run.upload(schedule_.axes);
    workspace_ = ksweep::DeviceArray<std::byte>(schedule_.workspace * bytes);
    note_plan(problem, run, sliced.slices, workspace_.bytes(), sliced.multiplications);
  }

  void operator()(Problem& problem, ksweep::Run& run) const {
    problem.zero_result(run);
    const ksweep::WorkShare own = run.share(plan_.slices);
    for (std::uint64_t slice = own.first; slice < own.end; ++slice) contract(problem, run, slice);
    total_.add(problem, run);
  }

 private:
  void contract(const Problem& problem, ksweep::Run& run, std::uint64_t slice) const {
    const auto offset = [&](const Operand& operand) {
      return plan_.offset_in_slice(operand, slice) * problem.element_bytes();
    };
    const auto destination = [&](const Operand& operand) {
      const bool is_output = operand.space == Operand::Space::output;
      return (is_output ? problem.result(run) : workspace_.data()) + offset(operand);
    };
    const auto source = [&](const Operand& operand) -> const std::byte* {
      if (operand.space == Operand::Space::values) return problem.values(run) + offset(operand);
      return operand.space == Operand::Space::one ? one_.data() : destination(operand);
    };
    const auto for_cublas = [&](const Matrix& matrix, bool is_transposed) {
      return cublas::Matrix{source(matrix.operand), static_cast<std::int64_t>(matrix.leading),
                            static_cast<std::int64_t>(matrix.batch_stride), is_transposed};
    };
    for (const auto& operation : schedule_.operations) {
      if (const auto* move = std::get_if<Move>(&operation)) {
        launch_move(problem, run, *move, axes_.data(), source(move->from), destination(move->to));
        continue;
      }
      // cuBLAS stores by columns, so to it the result is right times left.
      const auto& product = std::get<Product>(operation);
      handle_.multiply({.type = problem.cuda_type(),
                        .m = static_cast<std::int64_t>(product.columns),
                        .n = static_cast<std::int64_t>(product.rows),
                        .k = static_cast<std::int64_t>(product.depth),
                        .a = for_cublas(product.right, product.right.runs_along_depth),
                        .b = for_cublas(product.left, !product.left.runs_along_depth),
                        .c = for_cublas(product.result, false),
                        .batch = static_cast<std::int64_t>(product.batch),
                        .adds = product.adds});
    }
  }

  cublas::Handle handle_;
  ksweep::DeviceArray<std::byte> one_;
  Total total_;
  Plan plan_;
  Schedule schedule_;
  ksweep::DeviceArray<Axis> axes_;
  ksweep::DeviceArray<std::byte> workspace_;
};

}  // namespace

void add_cublas(ksweep::Kernel<Problem>& kernel) {
  kernel.gpu<OnCublas>("cublas", {.help = "pairwise matrix products on cuBLAS",
                                  .preferred = true,
                                  .splits_over_gpus = true,
                                  .splits_over_ranks = true});
}

}  // namespace contraction
