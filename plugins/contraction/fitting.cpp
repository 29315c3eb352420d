#include "fitting.hpp"

namespace contraction {
namespace {

// The trials of a problem that ask for as many samples share them.
struct Samples {
  std::vector<Order> orders;

  Samples(const Network& network, unsigned count) : orders(sample_orders(network, count)) {}
};

}  // namespace

std::size_t least_slices(const ksweep::Run& run) {
  return std::max<std::size_t>(run.size("slices"), run.parts());
}

SlicedOrder slice_to_fit(const Problem& problem, ksweep::Run& run) {
  const Network& network = problem.network;
  const std::vector<Order>& orders =
      run.shared<Samples>(network, static_cast<unsigned>(run.size("samples"))).orders;
  const auto bytes = static_cast<double>(run.size("workspace"));
  const auto element_bytes = static_cast<double>(problem.element_bytes());
  const auto slices = static_cast<double>(least_slices(run));
  const SlicedOrder roomy = *choose_slicing(network, orders, {INFINITY, slices});
  std::optional<SlicedOrder> fitted =
      choose_slicing(network, orders, {bytes / element_bytes, slices});
  if (!fitted || fitted->cost > most_slicing_overhead * roomy.cost) {
    ksweep::out_of_memory("the network does not fit a workspace of ", bytes, " bytes in up to ",
                          most_slices, " slices and ", most_slicing_overhead,
                          " times the work; raise workspace, of which it can use ",
                          roomy.workspace * element_bytes);
  }
  return std::move(*fitted);
}

void note_plan(const Problem& problem, const ksweep::Run& run, double slices,
               double workspace_bytes, double multiplications) {
  const auto note = [&](const char* name, double number) {
    run.note(name, ksweep::detail::concatenate(number));
  };
  note("slices", slices);
  note("workspace", workspace_bytes);
  note("flops", multiplications * 2 * problem.parts * problem.parts);
}

}  // namespace contraction
