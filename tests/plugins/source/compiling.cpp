// Uses on the CPU all that the source plugin asks of the host.
#include <fstream>
#include <iostream>
#include <ksweep/plugin.hpp>

namespace {

struct Compiling {
  ksweep::Output<int> one;

  static void check_params(const ksweep::Context& context) {
    std::string header;
    std::ifstream(context.text("file") + ".h") >> header;
    context.hash_input(header.data(), header.size());
  }

  explicit Compiling(ksweep::Setup& setup)
      : one(setup.expect<int>(1, [](std::size_t) { return 1; })) {
    std::cerr << "opened n=" << setup.integer("n") << (setup.has("TILE") ? " with TILE" : "")
              << '\n';
  }

  void foresee(const std::vector<ksweep::Context>& trials) const {
    std::int64_t tiles = 0;
    for (const ksweep::Context& trial : trials) tiles += trial.integer("TILE");
    std::cerr << "foresaw tiles of " << tiles << '\n';
    if (tiles == 13) std::_Exit(1);
    one.host[0] = 0;
  }
};

struct Trial {
  Trial(Compiling& /*problem*/, ksweep::Run& run) {
    std::cerr << "prepared\n";
    if (run.integer("TILE") == 2) run.warn("two is small");
  }
  void operator()(Compiling& problem, ksweep::Run& /*run*/) const { problem.one.host[0] = 1; }
};

struct Copying {
  ksweep::Input<float> x;
  ksweep::Output<float> y;

  explicit Copying(ksweep::Setup& setup)
      : x(setup.random<float>(100)),
        y(setup.expect<float>(100, [this](std::size_t i) { return x.host[i]; })) {}
};

struct FromMirror {
  std::vector<float> mirror = std::vector<float>(100);

  FromMirror(Copying& problem, ksweep::Run& run) {
    run.host()->mirror_input(run.host(), problem.x.raw, mirror.data());
  }
  void operator()(Copying& problem, ksweep::Run& /*run*/) {
    std::ranges::copy(mirror, problem.y.host.begin());
    std::ranges::fill(mirror, 0);
  }
};

struct IntoOutput {
  IntoOutput(Copying& problem, ksweep::Run& run) {
    run.host()->mirror_input(run.host(), problem.x.raw, problem.y.host.data());
  }
  void operator()(Copying& /*problem*/, ksweep::Run& /*run*/) const {}
};

}  // namespace

KSWEEP_PLUGIN(ksweep::kernel<Compiling>("compiling")
                  .path("file", {.scope = ksweep::Scope::code})
                  .open_params_with_speed_capitals()
                  .cpu<Trial>("only", {.serial = true}),
              ksweep::kernel<Copying>("copying")
                  .cpu<FromMirror>("mirror", {.serial = true})
                  .cpu<IntoOutput>("output", {.serial = true}));
