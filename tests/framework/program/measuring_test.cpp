// Sampling, verifying, and what is stored and shown of them.
#include <set>

#include "bench.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("a trial is stored with its samples, phases and provenance") {
  const Bench bench;
  const std::string experiment =
      "name = 'first'\n" +
      probe("variants = 'has_phases'\nparams = { ms = 0.2 }", "samples = 7\nseed = 5");
  REQUIRE(bench.run(experiment, {"--tag", "who=it's \"me\""}).status == 0);
  const Record trial = bench.trial_of("has_phases");
  const Record expected{{"experiment", "first"},
                        {"device", "cpu"},
                        {"threads", "1"},
                        {"ranks", "1"},
                        {"status", "ok"},
                        {"verified_by", "reference"},
                        {"timer", "wall"},
                        {"cache", "hot"},
                        {"samples", "7"},
                        {"block_x", "NULL"},
                        {"message", "NULL"},
                        {"seed", "5"},
                        {"outputs", R"({"sum":10})"},
                        {"throughput_unit", "probes/s"}};
  for (const auto& [column, value] : expected) CHECK(column + trial.at(column) == column + value);
  CHECK(bench.value("SELECT json_extract(tags, '$.who') FROM results") == "it's \"me\"");
  CHECK(bench.value("SELECT experiment_text FROM provenance") == experiment);
  CHECK(bench.value(
            "SELECT datetime(started_at) IS NOT NULL AND length(plugin_hash) = 16 AND host != '' "
            "AND abs(throughput * median_ms - 1e6) < 1e-3 FROM results") == "1");

  const std::string samples = " FROM timings WHERE phase = 'run'";
  CHECK(bench.value("SELECT ms" + samples + " ORDER BY ms LIMIT 1 OFFSET 3") ==
        trial.at("median_ms"));
  CHECK(bench.value("SELECT min(ms)" + samples) == trial.at("min_ms"));
  CHECK(bench.column("SELECT count(*)" + samples + " GROUP BY round") == Texts{"3", "2", "2"});
  CHECK(bench.column("SELECT phase FROM timings WHERE phase != 'run' ORDER BY 1") ==
        Texts{"load", "prepare", "reference"});
  CHECK(bench.value("SELECT count(*) FROM timing_parts WHERE part = 'inner'") == "7");
}

TEST_CASE("the commit of the experiment's repository is recorded") {
  const Bench bench;
  bench.write("it's here/e.toml", probe("variants = 'right'"));
  const auto git = [&](const Arguments& words) {
    Arguments command{"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"};
    command.insert(command.end(), words.begin(), words.end());
    return Process(command, bench.path("it's here")).wait();
  };
  SKIP_UNLESS(git({"init"}).status == 0, "git is not installed");
  git({"add", "."});
  git({"commit", "-m", "first"});
  REQUIRE(bench.ksweep({"run", "it's here/e.toml"}).status == 0);
  bench.write("it's here/e.toml", probe("variants = 'serial'"));
  REQUIRE(bench.ksweep({"run", "it's here/e.toml"}).status == 0);
  CHECK(bench.value("SELECT git_commit FROM results") + "\n" == git({"rev-parse", "HEAD"}).out);
  CHECK(bench.column(
            "SELECT git_dirty FROM provenance JOIN results USING (trial_id) ORDER BY variant") ==
        Texts{"0", "1"});
}

TEST_CASE("a problem is built once, and its reference once for each answer") {
  const Bench bench;
  REQUIRE(bench
              .run(probe("variants = ['right', 'serial']\n"
                         "params = { size = [1, 2], offset = [0, 5], item = [1, 2, 3] }"))
              .status == 0);
  CHECK(bench.value("SELECT count(*) FROM results") == "24");
  CHECK(bench.logged("open").size() == 2);
  CHECK(bench.logged("reference") == Texts{"1", "1", "2", "2"});
  CHECK(bench.column("SELECT median_ms FROM best ORDER BY 1") ==
        bench.column("SELECT min(median_ms) FROM results GROUP BY problem_id, "
                     "json_extract(params, '$.offset') ORDER BY 1"));
}

TEST_CASE("rounds are shuffled, and the seed decides how") {
  const auto order_with = [](const std::string& seed) {
    const Bench bench;
    bench.run(probe("variants = 'right'\nparams = { item = { from = 1, to = 8 } }"),
              {"--seed", seed});
    return bench.logged("run");
  };
  const Texts order = order_with("1");
  REQUIRE(order.size() == 4 * 8);
  std::set<Texts> rounds;
  for (auto round = order.begin(); round != order.end(); round += 8) {
    CHECK(std::set(round, round + 8).size() == 8);
    rounds.emplace(round, round + 8);
  }
  CHECK(rounds.size() == 4);
  CHECK(order_with("1") == order);
  CHECK(order_with("2") != order);
}

TEST_CASE("sampling goes on until the median's interval is narrow enough") {
  const Bench bench;
  REQUIRE(bench.run(sweep("kernel = 'bowl'\nparams = { noise = [0, 0.3] }", "max_time = '5m'"))
              .status == 0);
  const std::vector<Record> trials = bench.query(
      "SELECT samples, max(ci_high_ms - median_ms, median_ms - ci_low_ms) / median_ms <= 0.01 AS "
      "precise "
      "FROM results ORDER BY json_extract(params, '$.noise')");
  CHECK(std::stoi(trials.at(0).at("samples")) <= 15);
  CHECK(std::stoi(trials.at(1).at("samples")) > 200);
  CHECK(trials.at(1).at("precise") == "1");
  CHECK(bench.value("SELECT DISTINCT timer FROM results") == "reported");
}

TEST_CASE("with no warm-up and one sample the kernel runs once, and that run is verified") {
  const Bench bench;
  const Arguments once{"--warmup", "0", "--samples", "1"};
  CHECK(bench.run(probe("variants = ['right', 'wrong']"), once).status == 1);
  CHECK(bench.logged("run").size() == 1);
  CHECK(bench.column("SELECT status || samples FROM results ORDER BY 1") == Texts{"ok1", "wrong0"});
}

TEST_CASE("a run too long to repeat before the time-out is its own sample") {
  const Bench bench;
  CHECK(bench.run(probe("variants = 'right'\nparams = { ms = 1500 }", "timeout = '3.5s'")).status ==
        0);
  CHECK(bench.value("SELECT status || samples FROM results") == "ok1");
}

TEST_CASE("a slow reference is not charged to the trial") {
  const Bench bench;
  CHECK(bench
            .run(probe("variants = 'right'\nparams = { reference_ms = 2500 }",
                       "samples = 3\ntimeout = '2s'"))
            .status == 0);
}

TEST_CASE("expect replaces the reference, and a mismatch is wrong") {
  const Bench bench;
  CHECK(bench.run(probe("variants = ['right', 'wrong', 'does_nothing']\nexpect = { sum = 10 }"))
            .status == 1);
  CHECK(bench.logged("reference").empty());
  CHECK(bench.trial_of("right").at("verified_by") == "expect");
  CHECK(bench.trial_of("wrong").at("message") == "sum is -7, and the experiment expects 10");
  CHECK(bench.trial_of("does_nothing").at("status") == "wrong");
}

TEST_CASE("an answer stated as unknown is stored unverified, with no reference run") {
  const Bench bench;
  CHECK(bench.run(probe("variants = 'right'\nexpect = { sum = 'unknown' }")).status == 0);
  CHECK(bench.value("SELECT status || outputs FROM results") == R"(unverified{"sum":10})");
  CHECK(bench.logged("reference").empty());
}

TEST_CASE("an answer that nothing checks is unverified, and is not ranked") {
  const auto status_with = [](const std::string& expect) {
    const Bench bench;
    bench.run(sweep("kernel = 'unchecked'\nthreads = 1\n" + expect));
    return bench.value("SELECT status || (SELECT count(*) FROM best) FROM results");
  };
  CHECK(status_with("") == "unverified0");
  CHECK(status_with("expect = { third = 0.3333333333333 }") == "ok1");
  CHECK(status_with("expect = { third = 0.333 }") == "wrong0");
  CHECK(status_with("expect = { third = { value = 0.333, within = 0.001 } }") == "ok1");
}

TEST_CASE("the closing table ranks, gives speed-ups and says when the leaders are tied") {
  const Finished tied = Bench().run(sweep("kernel = 'bowl'\nparams = { a = [20, 22, 28] }"));
  CHECK_THAT(tied.out, contains("The first 2 are tied within noise"));
  CHECK_THAT(tied.out, contains("2.000 ms  -0.0% +0.0%"));
  CHECK_THAT(tied.out, contains("4.00x"));
  CHECK(tied.out.find("a=22") < tied.out.find("a=28"));
  const Finished clear = Bench().run(sweep("kernel = 'bowl'\nparams = { a = [21, 22] }"));
  CHECK_THAT(clear.out, !contains("tied"));
  CHECK_THAT(clear.err, contains("[2/2]"));
}

TEST_CASE("on a terminal, progress is a bar with the time left") {
  const Bench bench;
  bench.write("e.toml", probe("variants = 'right'\nparams = { ms = 60, size = [1, 2, 3, 4] }"));
  const Finished run = Process({"TERM=xterm", "KSWEEP=" + program("ksweep"), bench.environment[0],
                                "script", "-qec", R"("$KSWEEP" run e.toml --db r.db)", "/dev/null"},
                               bench.root())
                           .wait();
  SKIP_UNLESS(run.status != 127, "script(1) is not installed");
  CHECK_THAT(run.out, contains("\r[#"));
  CHECK_THAT(run.out, contains(" left"));
  CHECK_THAT(run.out, !contains("[1/4]"));
}

TEST_CASE("references of one type, and shared data for other arguments, are kept apart") {
  const Bench bench;
  CHECK(bench.run(sweep("kernel = 'several'\nthreads = 1")).status == 0);
  bench.run(probe("variants = 'shares'\nparams = { item = [16, 64], ms = [0, 0.1] }"));
  CHECK(bench.logged("table") == Texts{"16", "64"});
}

TEST_CASE("a reader that stops early does not change the exit status") {
  const Bench bench;
  bench.write("e.toml", probe("variants = 'right'\nparams = { size = { from = 100, to = 199 } }"));
  const Finished run = Process({bench.environment[0], "bash", "-o", "pipefail", "-c",
                                R"("$0" run e.toml -q --db r.db | true)", program("ksweep")},
                               bench.root())
                           .wait();
  CHECK(run.status == 0);
}

}  // namespace
}  // namespace ksweep::test
