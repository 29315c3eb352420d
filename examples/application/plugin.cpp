// Offers the application's transpose to ksweep, with its tile as a parameter.
#include <ksweep/plugin.hpp>

#include "transpose.hpp"

namespace {

struct Matrices {
  std::size_t n;
  ksweep::Input<float> from;
  ksweep::Output<float> to;

  explicit Matrices(ksweep::Setup& setup)
      : n(setup.size("n")),
        from(setup.random<float>(n * n)),
        to(setup.expect<float>(n * n,
                               [this](std::size_t i) { return from.host[i % n * n + i / n]; })) {}
};

void tiled(Matrices& matrices, ksweep::Run& run) {
  const auto with = [&](auto function) {
    function(matrices.from.host.data(), matrices.to.host.data(), matrices.n);
  };
  switch (run.integer("TILE")) {
    case 4:
      return with(transpose<4>);
    case 16:
      return with(transpose<16>);
    case 64:
      return with(transpose<64>);
    default:
      ksweep::fail("TILE is 4, 16 or 64");
  }
}

}  // namespace

KSWEEP_PLUGIN(ksweep::kernel<Matrices>("transpose", "turns a square matrix round")
                  .param("n", 1024, {.min = 1, .max = 1e5})
                  .param("TILE", 16, {.scope = ksweep::Scope::speed})
                  .cpu("tiled", {.serial = true}, tiled));
