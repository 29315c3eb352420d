// The kernel, and its inputs and right answer.
#include "contraction.hpp"

#include <cmath>
#include <ksweep/plugin.hpp>
#include <limits>

#include "reference.hpp"
#include "slicing.hpp"

namespace contraction {
namespace {

constexpr unsigned reference_samples = 4;

Network network_of(const ksweep::Context& context) {
  return read_network(context.text("network"), context.size("extent"),
                      context.has("extents") ? context.text("extents") : "");
}

template <class Real>
Arrays<Real> make_arrays(ksweep::Setup& setup, const Network& network, unsigned parts) {
  double elements = network.size(network.output);
  for (const Indices& tensor : network.tensors) elements += network.size(tensor);
  // Each is held twice as it is, and once by the reference.
  if (const double bytes = elements * parts * (2 * sizeof(Real) + sizeof(double));
      bytes > ksweep::available_host_bytes()) {
    ksweep::out_of_memory("the tensors and the result need ", std::ceil(bytes / 1e9),
                          " GB on the host; choose a smaller network or extent");
  }
  const ksweep::Input<Real> values = setup.input(random_values<Real>(network, parts, setup.seed()));

  ksweep::Phase computing = setup.phase("reference");
  const Reference right =
      reference_result(network, cheapest_order(network, reference_samples), values.host, parts);
  computing.end();
  using Limits = std::numeric_limits<Real>;
  if (right.scale < Limits::min() / Limits::epsilon()) {
    ksweep::fail("the result's elements, of about ", right.scale, ", underflow this type; choose ",
                 sizeof(Real) == 4 ? "double precision, " : "", "a larger extent or fewer tensors");
  }
  const double tolerance = sizeof(Real) == 4 ? 3e-4 : 1e-10;
  const auto element = [&](std::size_t i) { return right.elements[i]; };
  return {values, setup.expect<Real>(right.elements.size(), element,
                                     {.relative = tolerance, .absolute = tolerance * right.scale})};
}

ksweep::Kernel<Problem> describe() {
  using ksweep::Scope;
  auto kernel = ksweep::kernel<Problem>("contraction", "the contraction of a tensor network");
  kernel
      .param(
          "network", "",
          {.help = "an einsum string such as \"ab,bc->ac\", or chain:N, grid:RxC or circuit:RxCxD",
           .required = true})
      .param("extent", 4,
             {.help = "of each index; a circuit's have 2", .min = 1, .max = UINT32_MAX})
      .param("extents", "",
             {.help = "other extents for some letters, as \"a=64 b=8\"", .optional = true})
      .param(
          "type", "float64",
          {.help = "of the elements", .choices = {"float32", "float64", "complex64", "complex128"}})
      .param("workspace", std::int64_t{1} << 30,
             {.help = "the most bytes for intermediate tensors", .scope = Scope::speed, .min = 1})
      .param("slices", 1,
             {.help = "the least number of slices",
              .scope = Scope::speed,
              .min = 1,
              .max = most_slices})
      .param("samples", 8,
             {.help = "how many orders the optimiser tries",
              .scope = Scope::speed,
              .min = 1,
              .max = 1024});
#ifdef HAVE_CUBLAS
  add_cublas(kernel);
#endif
#ifdef KSWEEP_CUDA
  add_cutensornet(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

Problem::Problem(ksweep::Setup& setup)
    : network(network_of(setup)), parts(setup.text("type").starts_with("complex") ? 2 : 1) {
  if (const std::string type = setup.text("type"); type == "float32" || type == "complex64") {
    arrays = make_arrays<float>(setup, network, parts);
  } else {
    arrays = make_arrays<double>(setup, network, parts);
  }
}

void Problem::check_params(const ksweep::Context& context) { network_of(context); }

const std::byte* Problem::values(const ksweep::Run& run) const {
  return std::visit(
      [&](const auto& own) { return reinterpret_cast<const std::byte*>(run.data(own.values)); },
      arrays);
}

std::byte* Problem::result(const ksweep::Run& run) const {
  return std::visit(
      [&](const auto& own) { return reinterpret_cast<std::byte*>(run.data(own.result)); }, arrays);
}

void Problem::zero_result(const ksweep::Run& run) const {
  std::visit([&](const auto& own) { run.zero(own.result); }, arrays);
}

std::vector<std::byte> Problem::one() const {
  return std::visit(
      [&]<class Real>(const Arrays<Real>&) {
        const Real element[2] = {1, 0};
        const auto bytes = std::as_bytes(std::span(element, parts));
        return std::vector(bytes.begin(), bytes.end());
      },
      arrays);
}

}  // namespace contraction

KSWEEP_PLUGIN(contraction::describe());
