// A ranked time is the whole cost of the job, on cores that the trial had to itself.
#include <sched.h>

#include <csignal>
#include <fstream>

#include "bench.hpp"

namespace ksweep::test {
namespace {

struct CostBench : Bench {
  CostBench() { environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("costs")}; }

  Finished run_twice(const std::string& variants, const Arguments& options = {}) const {
    return run(sweep("kernel = 'twice'\nvariants = " + variants), options);
  }
};

TEST_CASE("work that reads the input is charged wherever it is done, and setting up is free") {
  const CostBench bench;
  CHECK(bench.run_twice("['plain', 'sets_up', 'declares', 'prepares', 'defers']").status == 0);
  CHECK(
      bench.column(
          "SELECT variant FROM results WHERE prepare_ms = 0 AND total_ms = median_ms ORDER BY 1") ==
      Texts{"plain", "sets_up"});
  // Each of these sleeps for 20 ms.
  CHECK(bench.column("SELECT variant FROM results WHERE status = 'ok' AND prepare_ms > 15 AND "
                     "median_ms = 1 AND total_ms = 1 + prepare_ms ORDER BY 1") ==
        Texts{"declares", "defers", "prepares"});
  CHECK(bench.value("SELECT variant FROM best") == "sets_up");
}

TEST_CASE("work on input that no seed changes, or that is in no array, gains nothing either") {
  const CostBench bench;
  bench.run(sweep("kernel = 'weighted'\nparams = { in_array = [true, false] }"));
  CHECK(bench.column("SELECT variant || ' ' || status || coalesce(prepare_ms > 15, '') FROM "
                     "results ORDER BY params, variant") ==
        Texts{"adds_first ok1", "keeps ok1", "multiplies ok0", "adds_first ok1", "keeps wrong",
              "multiplies ok0"});
}

TEST_CASE("answers that are looked up by the input's values are charged, for each rival") {
  const CostBench bench;
  bench.run(sweep("kernel = 'remembering'\nparams = { tile = [1, 2] }"),
            {"--warmup", GENERATE("1", "2")});
  CHECK(bench.column("SELECT status || (prepare_ms > 5) FROM results") == Texts{"ok1", "ok1"});
}

TEST_CASE("reuse spreads a preparation over runs, in the ranking and in pruning") {
  const auto outcome_with = [](const std::string& reuse) {
    const CostBench bench;
    bench.run_twice("['plain', 'prepares']", {"--reuse", reuse, "--prune", "2", "--warmup", "2"});
    return bench.value(
        "SELECT variant || ' ' || (SELECT variant FROM results WHERE status = 'pruned') FROM best");
  };
  CHECK(outcome_with("1") == "plain prepares");
  CHECK(outcome_with("1000000") == "prepares plain");
}

TEST_CASE("a single run does not hide a preparation") {
  const CostBench bench;
  bench.run_twice("'prepares'", {"--warmup", "0", "--samples", "1"});
  CHECK(bench.value("SELECT checked_runs || (prepare_ms > 15) FROM results") == "11");
}

TEST_CASE("a worse answer neither wins nor prunes by being faster") {
  const CostBench bench;
  bench.run_twice("['wasteful', 'plain']", {"--prune", "2", "--warmup", "2"});
  CHECK(bench.column("SELECT status FROM results") == Texts{"ok", "ok"});
  CHECK(bench.value("SELECT variant FROM best") == "plain");
}

TEST_CASE("an impossible rate is not ok at any size, and a time must be above zero") {
  const CostBench bench;
  bench.run_twice("'plain'", {"--set", "bytes=1e6", "--set", "ms=1,1e-7,0,-1"});
  CHECK(bench.column(
            "SELECT status || impossible FROM results ORDER BY json_extract(params, '$.ms')") ==
        Texts{"error0", "error0", "unverified1", "ok0"});
  const Finished refused = bench.ksweep({"run", "--kernel", "threads", "--timer", "reported"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("'looks' reports no time"));
}

TEST_CASE("threads are pinned unless the user chose otherwise, and a row has those that ran") {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int cores = CPU_COUNT(&allowed);
  const auto seen_with = [](const Arguments& settings) {
    CostBench bench;
    bench.environment.insert(bench.environment.end(), settings.begin(), settings.end());
    bench.run(sweep("kernel = 'threads'\nthreads = 2"));
    return bench
        .query(
            "SELECT threads, json_extract(outputs, '$.widest') AS widest, json_extract(outputs, "
            "'$.own') AS own FROM results")
        .at(0);
  };
  CHECK(seen_with({"OMP_THREAD_LIMIT=1"}).at("threads") == "1");
  CHECK(std::stoi(seen_with({"OMP_PROC_BIND=false"}).at("widest")) == cores);
  const Record pinned = seen_with({});
  CHECK(pinned.at("threads") == "2");
  CHECK(std::stoi(pinned.at("own")) == cores);
  // Two hardware threads may be all of one core.
  std::ifstream siblings("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
  std::string of_first_core;
  siblings >> of_first_core;
  if (cores > 2 || (cores == 2 && of_first_core == "0"))
    CHECK(std::stoi(pinned.at("widest")) < cores);
}

TEST_CASE("campaigns take turns on the cores, say for whom, and a killed one holds nothing") {
  const Bench first;
  first.write("e.toml", probe("variants = 'hangs'"));
  const auto holder = first.start({"run", "e.toml"});
  REQUIRE(eventually([&] { return !first.logged("hanging").empty(); }));

  Bench second;
  second.environment.push_back("KSWEEP_LOCK_DIR=" + first.root().string());
  second.write("e.toml", probe("variants = 'right'"));
  const auto waiter = second.start({"run", "e.toml"});
  const std::string notice =
      "waiting for the CPU, which ksweep process " + std::to_string(holder->pid());
  REQUIRE(eventually([&] { return waiter->err_so_far().find(notice) != std::string::npos; }));
  CHECK(second.logged("run").empty());
  kill(holder->pid(), SIGKILL);
  CHECK(waiter->wait().status == 0);
  CHECK(second.trial_of("right").at("status") == "ok");
}

}  // namespace
}  // namespace ksweep::test
