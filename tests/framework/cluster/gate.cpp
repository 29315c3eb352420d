// A kernel that a test can halt in mid-campaign, with files in the folder named by GATES.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ksweep/plugin.hpp>
#include <thread>

namespace {

constexpr std::uint64_t default_seed = 1;

std::string gate_file(const char* kind, std::int64_t step) {
  const char* folder = std::getenv("GATES");
  return std::string(folder != nullptr ? folder : ".") + "/" + kind + "-" + std::to_string(step);
}

struct Step {
  ksweep::Output<int> one;

  // As a source kernel does for its headers.
  static void check_params(const ksweep::Context& context) {
    std::string text;
    if (std::ifstream(gate_file("header", 0)) >> text) context.hash_input(text.data(), text.size());
  }

  explicit Step(ksweep::Setup& setup) : one(setup.expect<int>(1, [](std::size_t) { return 1; })) {
    // The second build, for fresh input, has another seed.
    if (setup.seed() != default_seed) return;
    const std::int64_t step = setup.integer("step");
    if (std::filesystem::exists(gate_file("fail", step))) ksweep::fail("as requested");
    std::ofstream(gate_file("reached", step), std::ios::app) << "here\n";
    while (std::filesystem::exists(gate_file("hold", step))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
};

}  // namespace

KSWEEP_PLUGIN(ksweep::kernel<Step>("gate")
                  .param("step", 0)
                  .path("file", {.choices = {"none"}}, "none:")
                  .cpu("pass", {.splits_over_ranks = true},
                       [](Step& step, ksweep::Run&) { step.one.host[0] = 1; }));
