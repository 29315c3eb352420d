// Resuming, sharding, merging and rerunning.
#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

#include "bench.hpp"

namespace ksweep::test {
namespace {

constexpr const char* each_trial_once =
    "SELECT count(*) || ' ' || count(DISTINCT variant || params) || ' ' || count(DISTINCT "
    "campaign_id) "
    "FROM results";

TEST_CASE("a campaign killed at 50 random moments ends with every trial exactly once") {
  const Bench bench;
  // Twelve seconds of sleep, which outlasts the kills' seven.
  bench.write("e.toml", probe("variants = 'right'\nparams = { size = { from = 101, to = 400 }, "
                              "item = [1, 2], ms = 5 }"));
  std::mt19937 random(4);
  for (int kills = 0; kills < 50; ++kills) {
    const auto process = bench.start({"run", "e.toml", "--resume"});
    // Short lives end during start-up, and long ones around a commit.
    const bool is_short = kills % 2 == 0;
    if (!is_short) {
      REQUIRE(
          eventually([&] { return process->err_so_far().find("to run") != std::string::npos; }));
    }
    std::this_thread::sleep_for(
        std::chrono::microseconds(is_short ? random() % 80'000 : 150'000 + random() % 150'000));
    kill(process->pid(), kills % 5 == 3 ? SIGTERM : SIGKILL);
    REQUIRE(process->wait().status != 0);
  }
  CHECK(bench.number("SELECT count(*) FROM results") > 0);
  CHECK(bench.ksweep({"run", "e.toml", "--resume"}).status == 0);
  CHECK(bench.value(each_trial_once) == "600 600 1");
  CHECK(bench.value("SELECT count(*) FROM timings WHERE phase = 'run'") == "1800");
  CHECK(bench.value("PRAGMA integrity_check") == "ok");
}

TEST_CASE("resume reuses a trial only if plugin, input and settings are unchanged") {
  Bench bench;
  const std::string plugin = read_file(fixture_folder("cpu") + "/probe.so");
  bench.write("plugins/probe.so", plugin);
  bench.environment.push_back("KSWEEP_PLUGIN_PATH=" + bench.path("plugins"));
  bench.write("input", "one");
  const auto trials_run = [&](const std::string& items, Arguments options = {}) {
    const std::size_t before = bench.logged("run").size();
    options.emplace_back("--resume");
    CHECK(bench
              .run(probe("variants = 'right'\nparams = { file = 'input', item = " + items + " }"),
                   options)
              .status == 0);
    return (bench.logged("run").size() - before) / 4;
  };
  CHECK(trials_run("[1, 2]") == 2);
  CHECK(trials_run("[1, 2]") == 0);
  CHECK(trials_run("[1, 2, 3]", {"--timeout", "1h"}) == 1);
  bench.write("input", "two");
  CHECK(trials_run("[1, 2, 3]") == 3);
  bench.write("plugins/probe.so", plugin + "rebuilt");
  CHECK(trials_run("[1, 2, 3]") == 3);
  CHECK(trials_run("[1, 2, 3]", {"--cache", "cold"}) == 3);
  CHECK(bench.value("SELECT count(*) FROM results") == "12");
  CHECK(bench.value(each_trial_once + std::string(" WHERE NOT superseded")) == "12 3 4");
  CHECK(bench.column("SELECT cache FROM best ORDER BY started_at") ==
        Texts{"hot", "hot", "hot", "cold"});
}

TEST_CASE("resume does not take up the campaign of another file with the same name") {
  const Bench bench;
  bench.write("a/e.toml", probe("variants = 'right'"));
  bench.write("b/e.toml", probe("variants = 'serial'"));
  for (const char* file : {"a/e.toml", "b/e.toml", "./a/e.toml"})
    bench.ksweep({"run", file, "--resume"});
  CHECK(bench.value(each_trial_once) == "2 2 2");
}

TEST_CASE("failures stand until --retry-failed repeats them") {
  Bench bench;
  const std::string experiment = probe("variants = ['right', 'fails_on_request']");
  bench.environment.emplace_back("PROBE_FAIL=1");
  CHECK(bench.run(experiment).status == 1);
  bench.environment.pop_back();
  const Finished resumed = bench.run(experiment, {"--resume"});
  CHECK(resumed.status == 1);
  CHECK_THAT(resumed.err, contains("0 trials to run") && contains("--retry-failed"));
  CHECK_THAT(bench.run(experiment, {"--retry-failed", "--dry-run"}).out,
             contains("fails_on") && !contains("right"));
  CHECK(bench.run(experiment, {"--retry-failed"}).status == 0);
  CHECK(bench.column("SELECT status || superseded FROM results ORDER BY 1") ==
        Texts{"error1", "ok0", "ok0"});
}

TEST_CASE("shards merge into one campaign, in any order and any number of times") {
  const Bench bench;
  const std::string experiment = probe(
      "variants = ['right', 'has_phases']\nparams = { size = { from = 1, to = 7 }, item = [1, 2] "
      "}");
  for (const std::string shard : {"0", "1", "2"}) {
    REQUIRE(bench.run(experiment, {"--shard", shard + "/3", "--db", shard + ".db"}).status == 0);
  }
  CHECK(bench.logged("open").size() == 7);
  REQUIRE(bench.ksweep({"merge", "0.db", "1.db", "2.db"}).status == 0);
  CHECK(bench.value(each_trial_once) == "28 28 1");
  CHECK(bench.value("SELECT count(*) FROM best") == "7");
  CHECK(bench.value("SELECT count(*) FROM timing_parts") == "42");

  REQUIRE(bench.ksweep({"merge", "2.db", "0.db", "2.db", "--db", "other.db"}).status == 0);
  REQUIRE(bench.ksweep({"merge", "results.db", "1.db", "other.db", "--db", "other.db"}).status ==
          0);
  for (const std::string view :
       {"results", "best", "timings", "timing_parts", "provenance", "campaigns"}) {
    const std::string sql = "SELECT * FROM " + view + " ORDER BY 1, 2, 3, 4";
    CHECK(bench.ksweep({"query", sql, "--db", "other.db"}).out == bench.ksweep({"query", sql}).out);
  }
  CHECK(bench.ksweep({"merge", "0.db", "absent.db", "--db", "none.db"}).status == 2);
  CHECK_FALSE(std::filesystem::exists(bench.path("none.db")));
}

TEST_CASE("one large problem is split among shards, and a repeated shard starts a new campaign") {
  const Bench bench;
  const std::string experiment =
      probe("variants = 'right'\nparams = { item = { from = 1, to = 6 } }");
  for (const char* shard : {"0/2", "1/2", "1/2", "0/2"}) {
    CHECK_THAT(bench.run(experiment, {"--shard", shard}).err, contains("3 trials to run"));
  }
  CHECK(bench.column("SELECT trials FROM campaigns") == Texts{"6", "6"});
}

TEST_CASE("a shard that the matrix does not reach says so, and succeeds") {
  const Bench bench;
  const std::string experiment =
      probe("variants = 'right'\nparams = { item = { from = 1, to = 9 } }");
  const Finished empty = bench.run(experiment, {"--shard", "3/4"});
  CHECK(empty.status == 0);
  CHECK_THAT(empty.err, contains("shard 3/4 is empty: the matrix fills only 3 shards"));
  CHECK_THAT(bench.run(experiment, {"--shard", "2/4"}).err,
             contains("3 trials to run") && !contains("is empty"));
}

TEST_CASE("rerun repeats a trial with its settings, from any folder") {
  const Bench bench;
  bench.write("sub/input", "data");
  bench.write("sub/e.toml",
              probe("variants = 'right'\nparams = { file = 'input', size = 3, ms = 0.5 }\n"
                    "expect = { sum = 3 }",
                    "samples = 4\nseed = 9"));
  REQUIRE(bench.ksweep({"run", "sub/e.toml"}).status == 0);
  const std::string id = bench.value("SELECT trial_id FROM results");
  CHECK(bench.ksweep({"rerun", id.substr(0, 5)}).status == 0);
  CHECK(bench.column("SELECT count(DISTINCT campaign_id) FROM results GROUP BY problem_id, params, "
                     "variant, threads, samples, cache, seed, verified_by") == Texts{"2"});
  CHECK(bench.value("SELECT max(json_extract(tags, '$.rerun_of')) FROM results") == id);
  CHECK(bench.ksweep({"rerun", "zzz"}).status == 2);
}

TEST_CASE("an edited plugin's times do not replace a tagged baseline") {
  Bench bench;
  const std::string plugin = read_file(fixture_folder("cpu") + "/probe.so");
  bench.write("plugins/probe.so", plugin);
  bench.environment.push_back("KSWEEP_PLUGIN_PATH=" + bench.path("plugins"));
  const std::string before = sweep("kernel = 'bowl'\nparams = { a = 21 }");
  const std::string after = sweep("kernel = 'bowl'\nparams = { a = 22 }");
  bench.run(before, {"--tag", "v=base"});
  CHECK_THAT(bench.run(before, {"--resume"}).err, contains("0 trials to run"));

  bench.write("plugins/probe.so", plugin + "rebuilt");
  CHECK_THAT(bench.run(after, {"--resume"}).err, contains("so a new one begins"));
  CHECK(bench.value("SELECT median_ms FROM best WHERE tags != '{}'") == "1.0");
  bench.run(after, {"--resume", "--tag", "v=base"});
  CHECK(bench.column("SELECT median_ms FROM best WHERE tags != '{}' ORDER BY started_at") ==
        Texts{"1.0", "2.0"});
}

TEST_CASE("shards share out the trials that where leaves") {
  const std::string experiment = sweep(
      "kernel = 'probe'\nvariants = 'right'\nthreads = [1, 2]\n"
      "params = { item = { from = 1, to = 10 } }\nwhere = 'threads = 1'");
  for (const char* shard : {"0/2", "1/2"}) {
    CHECK_THAT(Bench().run(experiment, {"--shard", shard, "--dry-run"}).err,
               contains("5 trials would run"));
  }
}

}  // namespace
}  // namespace ksweep::test
