// How the cupti timer reads a trace. gpu_test.cpp has it read a real one.
#include "device/cupti.hpp"

#include <fmt/core.h>

#include "scripted_cupti.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace ksweep::test {
namespace {

namespace gpu = scripted_cupti;
using Texts = std::vector<std::string>;

constexpr std::uint64_t ms = 1'000'000;

// The host's thread 7 is watched from 100 ms to 200 ms.
Trace trace(const std::function<void()>& run, bool is_serial = false) {
  REQUIRE(start_cupti().empty());
  begin_cupti_trace(is_serial);
  gpu::kernel("_Z8the_gatePi", 1 * ms, 10 * ms);
  gpu::call(99 * ms, 100 * ms, 7);
  run();
  return end_cupti_trace("the_gate", 100 * ms, 200 * ms);
}

Texts parts_of(const Trace& timing) {
  Texts parts;
  for (const Part& part : timing.parts) parts.push_back(fmt::format("{} {:g}", part.name, part.ms));
  return parts;
}

TEST_CASE("a traced run lasts from its first start to its last end, without the gate") {
  const Trace timing = trace([] {
    gpu::kernel("brief", 14 * ms, 15 * ms);
    gpu::kernel("lasting", 13 * ms, 20 * ms);
    gpu::fill(10 * ms, 11 * ms);
    gpu::copy(11 * ms, 13 * ms);
    gpu::kernel("brief", 16 * ms, 18 * ms);
  });
  CHECK(timing.ms == 10);
  CHECK(parts_of(timing) == Texts{"(memset) 1", "(copy) 2", "lasting 7", "brief 3"});
}

TEST_CASE("a traced kernel goes by the name that its author gave it") {
  const auto [symbol, name] = GENERATE(table<std::string, std::string>({
      {"_ZN5graph12_GLOBAL__N_15countILi4EEEvPi", "count<4>"},
      {"_Z5applyIN5graph3SumEEvT_", "apply<graph::Sum>"},
      {"_Z6matmulPKfS0_Pfi", "matmul"},
      {"matmul", "matmul"},
      // As mangled types, these would be float and int*.
      {"f", "f"},
      {"Pi", "Pi"},
  }));
  const char* text = symbol.c_str();
  CHECK(parts_of(trace([&] { gpu::kernel(text, ms, 2 * ms); })) == Texts{name + " 1"});
}

TEST_CASE("a trace of many kernels loses no time, and keeps few names") {
  constexpr std::uint64_t launches = 5000;  // more than one buffer holds
  const Trace timing = trace([] {
    for (std::uint64_t i = 1; i <= launches; ++i) {
      gpu::kernel(fmt::format("step_{}", i % 100).c_str(), i * ms, (i + 1) * ms);
    }
  });
  CHECK(timing.ms == launches);
  const Texts parts = parts_of(timing);
  REQUIRE(parts.size() == 33);
  CHECK(parts.front() == "step_1 50");
  CHECK(parts.back() == "(others) 3400");
}

TEST_CASE("tracing stops for other timers, and a trace holds no earlier work") {
  trace([] {});
  gpu::kernel("flush", 1 * ms, 2 * ms);
  pause_cupti();
  CHECK_FALSE(gpu::is_tracing());
  CHECK(parts_of(trace([] { gpu::kernel("run", 5 * ms, 6 * ms); })) == Texts{"run 1"});
}

TEST_CASE("a lost timestamp is not taken for a time") {
  CHECK(trace([] { gpu::kernel("run", ms, 2 * ms); }).is_whole);
  CHECK_FALSE(trace([] { gpu::kernel("run", 0, 0); }).is_whole);
  CHECK_FALSE(trace([] { gpu::kernel("run", ms, 0); }).is_whole);
}

TEST_CASE("a trace tells its streams and blocks, whether it is serial or not") {
  const bool is_serial = GENERATE(true, false);
  const std::uint32_t stream = GENERATE(0, 1);
  const Trace found = trace(
      [&] {
        gpu::kernel("one", 11 * ms, 12 * ms);
        gpu::kernel("other", 11 * ms, 12 * ms, stream);
      },
      is_serial);
  CHECK((found.kernels == 2 && found.blocks == 80));
  CHECK(found.is_one_queue == (stream == 0));
}

TEST_CASE("only the run's own short calls count as launching") {
  const Trace found = trace([] {
    gpu::kernel("run", 11 * ms, 12 * ms);
    gpu::call(110 * ms, 110 * ms + 10'000, 7);
    gpu::call(110 * ms + 2'000, 110 * ms + 8'000, 7);  // within the first
    gpu::call(120 * ms, 120 * ms + 10'000, 8);
    gpu::call(130 * ms, 190 * ms, 7);
    gpu::call(201 * ms, 202 * ms, 7);
  });
  CHECK(found.calls == 2);
  CHECK(fmt::format("{:g}", found.calls_ms) == "0.11");
}

// CUPTI is tried once in a process, so the next case runs this one in another.
TEST_CASE("refused", "[.]") {
  CHECK_THAT(start_cupti(), contains("refused with CUPTI_ERROR_MULTIPLE_SUBSCRIBERS"));
  CHECK_FALSE(gpu::is_tracing());
}

TEST_CASE("a refusal by CUPTI gives its reason, and leaves nothing traced") {
  const Finished run =
      Process({"SCRIPTED_CUPTI_REFUSES=1", build_directory() / "tests/cupti_tests", "refused"})
          .wait();
  CHECK_THAT(run.out, contains("All tests passed (2 assertions"));
}

}  // namespace
}  // namespace ksweep::test
