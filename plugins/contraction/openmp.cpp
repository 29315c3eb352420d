// The CPU variant. Choosing the order and the slices reads no values, so it is set-up.
#include <functional>
#include <memory>
#include <string>

#include "contraction.hpp"
#include "engine.hpp"

namespace contraction {
namespace {

// Slices repeat the work that their indices are not in.
constexpr double most_slicing_overhead = 1000;

// The trials of a problem that ask for as many samples share them.
struct Samples {
  std::vector<Order> orders;

  Samples(const Network& network, unsigned count) : orders(sample_orders(network, count)) {}
};

SlicedOrder slice_to_fit(const Network& network, ksweep::Run& run, double element_bytes) {
  const std::vector<Order>& orders =
      run.shared<Samples>(network, static_cast<unsigned>(run.size("samples"))).orders;
  const auto bytes = static_cast<double>(run.size("workspace"));
  const auto least_slices = static_cast<double>(run.size("slices"));
  const SlicedOrder roomy = *choose_slicing(network, orders, {INFINITY, least_slices});
  std::optional<SlicedOrder> fitted =
      choose_slicing(network, orders, {bytes / element_bytes, least_slices});
  if (!fitted || fitted->cost > most_slicing_overhead * roomy.cost) {
    ksweep::out_of_memory("the network does not fit a workspace of ", bytes, " bytes in up to ",
                          most_slices, " slices and ", most_slicing_overhead,
                          " times the work; raise workspace, of which it can use ",
                          roomy.workspace * element_bytes);
  }
  return std::move(*fitted);
}

class OpenMp {
 public:
  OpenMp(Problem& problem, ksweep::Run& run) {
    std::visit([&](const auto& arrays) { prepare(problem, arrays, run); }, problem.arrays);
  }

  void operator()(Problem& /*problem*/, ksweep::Run& /*run*/) const { contract_(); }

 private:
  template <class Real>
  void prepare(const Problem& problem, const Arrays<Real>& arrays, ksweep::Run& run) {
    const double element_bytes = problem.parts * sizeof(Real);
    const SlicedOrder sliced = slice_to_fit(problem.network, run, element_bytes);
    const auto note = [&](const char* name, double number) {
      run.note(name, ksweep::detail::concatenate(number));
    };
    note("slices", sliced.slices);
    note("workspace", sliced.workspace * element_bytes);
    note("flops", sliced.multiplications * 2 * problem.parts * problem.parts);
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
