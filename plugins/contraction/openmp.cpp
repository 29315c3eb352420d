// The CPU variant.
#include <functional>
#include <memory>

#include "contraction.hpp"
#include "engine.hpp"
#include "fitting.hpp"

namespace contraction {
namespace {

class OpenMp {
 public:
  OpenMp(Problem& problem, ksweep::Run& run) {
    std::visit([&](const auto& arrays) { prepare(problem, arrays, run); }, problem.arrays);
  }

  void operator()(Problem& /*problem*/, ksweep::Run& /*run*/) const { contract_(); }

 private:
  template <class Real>
  void prepare(const Problem& problem, const Arrays<Real>& arrays, ksweep::Run& run) {
    const SlicedOrder sliced = slice_to_fit(problem, run);
    note_plan(problem, run, sliced.slices, sliced.workspace * problem.element_bytes(),
              sliced.multiplications);
    const auto engine = std::make_shared<Engine<Real>>(
        make_plan(problem.network, sliced, problem.parts), run.threads());
    contract_ = [engine, arrays] { engine->run(arrays.values.host.data(), arrays.result.host); };
  }

  std::function<void()> contract_;
};

}  // namespace

void add_openmp(ksweep::Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "pairwise matrix products that gather their own operands"});
}

}  // namespace contraction
