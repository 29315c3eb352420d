// Budgets, strategies and pruning.
#include "bench.hpp"

namespace ksweep::test {
namespace {

std::string bowl() {
  return sweep(
      "kernel = 'bowl'\nparams = { a = { from = 1, to = 32 }, b = { from = 1, to = 32 } }");
}

TEST_CASE("a budget of trials picks a seeded sample, and resuming keeps to it") {
  const auto sample = [](const std::string& seed) {
    const Bench bench;
    bench.run(bowl() + "[search]\ntrials = 6", {"--seed", seed});
    bench.run(bowl() + "[search]\ntrials = 10", {"--seed", seed, "--resume"});
    return bench.column("SELECT params FROM results ORDER BY 1");
  };
  const Texts chosen = sample("1");
  CHECK(chosen.size() == 10);
  CHECK(sample("1") == chosen);
  CHECK(sample("2") != chosen);
}

TEST_CASE("the adaptive strategy gets nearer the best than random search does") {
  const auto excess_ms = [](const std::string& strategy) {
    const Bench bench;
    for (int seed = 1; seed <= 8; ++seed) {
      bench.run(bowl(),
                {"--strategy", strategy, "--budget-trials", "50", "--seed", std::to_string(seed)});
    }
    CHECK(bench.value("SELECT count(DISTINCT campaign_id || params) FROM results") == "400");
    return bench.number("SELECT avg(median_ms) - 1 FROM best");
  };
  CHECK(excess_ms("adaptive") < excess_ms("random") / 2);
}

TEST_CASE("a budget of time ends the campaign, and says what is left") {
  const Bench bench;
  const Finished run =
      bench.run(probe("variants = 'right'\nparams = { item = { from = 1, to = 500 }, ms = 20 }"),
                {"--budget-time", "1s"});
  CHECK(run.status == 0);
  CHECK_THAT(run.err, contains("the time budget ended"));
  CHECK(bench.number("SELECT count(*) FROM results WHERE status = 'ok' AND samples = 3") >= 1);
  CHECK(bench.number("SELECT count(*) FROM results") < 100);
}

TEST_CASE("a trial far slower than the best is pruned, whichever comes first") {
  const Bench bench;
  const Finished run =
      bench.run(sweep("kernel = 'bowl'\nparams = { a = [31, 21, 22, 41] }", "samples = 30"),
                {"--prune", "3"});
  CHECK(run.status == 0);
  CHECK(bench.column("SELECT status || ' ' || (samples = 30) FROM results ORDER BY median_ms") ==
        Texts{"ok 1", "ok 1", "pruned 0", "pruned 0"});
  CHECK_THAT(run.out, contains("over 3 times as slow as the best"));
}

TEST_CASE("only an adaptive search against the clock prunes unasked") {
  const auto statuses = [](const Arguments& options) {
    const Bench bench;
    bench.run(sweep("kernel = 'bowl'\nparams = { a = [21, 31] }", "samples = 30"), options);
    return bench.column("SELECT status FROM results ORDER BY median_ms");
  };
  CHECK(statuses({"--strategy", "adaptive", "--budget-time", "1h"}) == Texts{"ok", "pruned"});
  CHECK(statuses({"--strategy", "adaptive", "--budget-time", "1h", "--prune", "1000"}) ==
        Texts{"ok", "ok"});
  CHECK(statuses({"--strategy", "adaptive", "--budget-trials", "2"}) == Texts{"ok", "ok"});
  CHECK(statuses({"--budget-time", "1h"}) == Texts{"ok", "ok"});
}

TEST_CASE("time that small problems leave over goes to the large one") {
  const Bench bench;
  // A second of sleep, of which an equal share of the budget would allow a quarter.
  bench.run(
      probe("variants = 'right'\nparams = { item = { from = 1, to = 50 }, ms = 5 }\n[[sweep]]\n"
            "kernel = 'probe'\nvariants = 'serial'\nparams = { size = { from = 101, to = 219 } }"),
      {"--budget-time", "30s"});
  CHECK(bench.value("SELECT count(*) FROM results") == "169");
}

}  // namespace
}  // namespace ksweep::test
