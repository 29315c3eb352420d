// Searches of matrices that are never listed, and what searches learn from each other.
#include <csignal>

#include "bench.hpp"

namespace ksweep::test {
namespace {

// A billion points. The noise is too small to matter.
std::string huge_bowl(const std::string& where = "") {
  return sweep("kernel = 'bowl'\nwhere = '" + where +
                   "'\n[sweep.params]\na = { from = 1, to = 1000 }\n"
                   "b = { from = 1, to = 1000 }\nnoise = { from = 1e-9, to = 1e-6, step = 1e-9 }",
               "samples = 1");
}

std::string count_where(const Bench& bench, const std::string& condition) {
  return bench.value(
      "SELECT count(DISTINCT params) FROM (SELECT *, json_extract(params, '$.a') AS a, "
      "json_extract(params, '$.b') AS b FROM results) WHERE " +
      condition);
}

TEST_CASE("a budget searches a billion points, within their restriction, and resumes") {
  const std::string strategy = GENERATE("all", "random", "adaptive");
  const Bench bench;
  const std::string file = huge_bowl("a % b == 0 and 1 < b < a");
  REQUIRE(bench.run(file, {"--strategy", strategy, "--budget-trials", "15"}).status == 0);
  CHECK_THAT(bench.run(file, {"--strategy", strategy, "--budget-trials", "40", "--resume"}).err,
             contains("25 trials to run, 15 already done"));
  CHECK(bench.value("SELECT count(*) FROM results") == "40");
  CHECK(count_where(bench, "a % b = 0 AND b > 1 AND b < a") == "40");
  if (strategy == "all") CHECK(count_where(bench, "a = 4 AND b = 2") == "40");
}

TEST_CASE("a dry run counts a huge matrix, and a run with no budget is refused") {
  const Bench bench;
  const Finished counted =
      bench.run(huge_bowl("a < b"), {"--dry-run", "--budget-trials", "7", "--format", "csv"});
  CHECK_THAT(counted.err, contains("the matrix has 499500000 trials") &&
                              contains("7 trials, at most, would run"));
  CHECK(std::ranges::count(counted.out, '\n') == 8);
  CHECK_THAT(bench.run(huge_bowl("a < b")).err,
             contains("at least 499500000 points") && contains("--budget-trials"));
  CHECK_THAT(bench.run(huge_bowl("a * b == 6 and noise == 1e-9"), {"--dry-run"}).err,
             contains("4 trials would run"));
  CHECK_THAT(bench.run(huge_bowl("a + b < 0"), {"--budget-trials", "7"}).err,
             contains("rejects every trial"));
}

TEST_CASE("shards of a huge matrix do not overlap, even where they begin at the same point") {
  const Bench bench;
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (const char* shard : {"0/3", "1/3", "2/3"}) {
      REQUIRE(bench
                  .run(huge_bowl(),
                       {"--strategy", "all", "--budget-trials", "20", "--shard", shard, "--resume"})
                  .status == 0);
    }
  }
  CHECK(bench.value("SELECT count(*) || ' ' || count(DISTINCT campaign_id) FROM results") ==
        "60 1");
  CHECK(count_where(bench, "1") == "60");
}

TEST_CASE("a small sweep beside a huge one is used up, and passes on the rest of its share") {
  const Bench bench;
  const std::string small =
      "[[sweep]]\nkernel = 'probe'\nvariants = ['right', 'serial']\nthreads = [1, 1]\n"
      "params = { size = [1, 2, 3], item = [4, 6] }\nwhere = 'item % size == 0 and size > 1'\n";
  REQUIRE(bench.run(huge_bowl() + small + small, {"--budget-trials", "30"}).status == 0);
  CHECK(bench.column("SELECT count(*) FROM results GROUP BY kernel") == Texts{"24", "6"});
}

TEST_CASE("a small budget takes random problems, however many there are") {
  const std::string items = GENERATE("1", "{ from = 1, to = 100000 }");
  const Texts budget = GENERATE(Texts{"--budget-trials", "12"},
                                Texts{"--budget-trials", "9000", "--budget-time", "300ms"});
  const Bench bench;
  const std::string file = probe(
      "variants = 'right'\nparams = { size = { from = 20, to = 9000 }, ms = 2, item = " + items +
      " }");
  REQUIRE(bench.run(file, budget).status == 0);
  CHECK(bench.number("SELECT max(json_extract(params, '$.size')) FROM results") > 200);
  if (budget.size() > 2) return;
  CHECK(bench.value("SELECT count(DISTINCT problem_id) FROM results") == "12");
  CHECK_THAT(bench.run(file, {"--budget-trials", "20", "--resume"}).err,
             contains("8 trials to run, 12 already done"));
}

TEST_CASE("the variants of a huge matrix meet on the problems that are drawn") {
  const Bench bench;
  const Finished listed =
      bench.run(probe("variants = ['right', 'serial']\nparams = { size = { from = 20, to = 1100 }, "
                      "item = { from = 1, to = 10000 } }"),
                {"--budget-time", "1h", "--dry-run", "--format", "csv"});
  // The first problem's picks.
  CHECK_THAT(listed.out.substr(0, 4000), contains("probe,right,") && contains("probe,serial,"));
}

TEST_CASE("a problem that only the search meets is still checked") {
  const Bench bench;
  const Finished run =
      bench.run(probe("variants = 'right'\nparams = { size = { from = 213, to = 13, step = -1 } }",
                      "samples = 1"),
                {"--budget-trials", "300"});
  CHECK(run.status == 1);
  CHECK(bench.column("SELECT message FROM results WHERE status != 'ok'") ==
        Texts{"probe: 13 is unlucky"});
}

TEST_CASE("a search starts from what the database knows") {
  const Bench bench;
  const auto search = [&](const char* trials, const char* seed) {
    bench.run(
        sweep(
            "kernel = 'bowl'\nparams = { a = { from = 1, to = 300 }, b = { from = 1, to = 300 } }",
            "samples = 1"),
        {"--strategy", "adaptive", "--budget-trials", trials, "--seed", seed});
    return bench.number(std::string("SELECT median_ms FROM best WHERE seed = ") + seed);
  };
  const double learnt = search("100", "1");
  CHECK(learnt < 5);
  CHECK(search("2", "2") <= learnt);
}

TEST_CASE("a search learns from unverified times where it has no others") {
  const Bench bench;
  const std::string file = sweep(
      "kernel = 'command'\ntune = 'ms'\nthreads = 1\n[sweep.params]\ncommand = ['echo', '{ms}']\n"
      "time = '(.+)'\ntime_unit = 'ms'\nms = { from = 1, to = 5000 }",
      "samples = 1");
  const auto search = [&](const char* trials, const std::string& seed) {
    bench.run(file, {"--strategy", "adaptive", "--budget-trials", trials, "--seed", seed});
    return bench.number(
        "SELECT min(median_ms) FROM results WHERE status = 'unverified' AND seed = " + seed);
  };
  const double learnt = search("40", "1");
  CHECK(learnt < 10);
  CHECK(search("1", "2") == learnt);
}

TEST_CASE("an interrupt keeps the best trial so far, and resuming measures it in full") {
  const Bench bench;
  bench.write("e.toml", probe("variants = 'right'\nparams = { item = [1, 2, 3], ms = [30, 1, 30] "
                              "}\nzip = ['item', 'ms']",
                              "samples = 30"));
  const std::unique_ptr<Process> running = bench.start({"run", "e.toml"});
  REQUIRE(eventually([&] { return bench.logged("run").size() > 12; }));
  kill(running->pid(), SIGINT);
  CHECK(running->wait().status == 128 + SIGINT);
  CHECK(bench.column("SELECT json_extract(params, '$.item') FROM best") == Texts{"2"});
  CHECK_THAT(bench.value("SELECT message FROM best"), contains("interrupted early"));
  CHECK_THAT(bench.ksweep({"run", "e.toml", "--resume"}).err, contains("3 trials to run"));
  CHECK(bench.column("SELECT samples FROM results") == Texts{"30", "30", "30"});
  CHECK(bench.value("SELECT count(*) FROM campaigns") == "1");
}

}  // namespace
}  // namespace ksweep::test
