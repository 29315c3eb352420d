// What a resumed run keeps, and shards that do not fit together.
#include "../program/bench.hpp"
#include "nightly.hpp"

namespace ksweep::test {
namespace {

TEST_CASE_METHOD(Nightly, "a disturbed trial is measured again") {
  const std::string option = GENERATE("--resume", "--retry-failed");
  measure();
  query("UPDATE trial SET disturbed = 1, median_ms = 9 WHERE key = 2");
  CHECK_THAT(measure({option}).err, contains("1 trial to run, 3 already done"));
  CHECK(sums() == Arguments{"4"});
  CHECK(column("SELECT disturbed FROM results WHERE superseded") == Arguments{"1"});
  CHECK_THAT(measure({option}).err, contains("0 trials to run"));
}

TEST_CASE("a stored trial prunes no slower one with a better answer") {
  const auto [cost, status] =
      GENERATE(table<std::string, std::string>({{"5", "ok"}, {"NULL", "pruned"}}));
  const Bench bench;
  bench.run(sweep("kernel = 'bowl'\nparams = { a = 21 }", "samples = 30"));
  bench.query("UPDATE trial SET cost = " + cost);
  bench.run(sweep("kernel = 'bowl'\nparams = { a = [21, 41] }", "samples = 30"),
            {"--resume", "--prune", "3"});
  CHECK(bench.column("SELECT status FROM results ORDER BY median_ms") == Texts{"ok", status});
}

TEST_CASE_METHOD(Nightly, "a night on which everything failed is not replaced by the next") {
  script("program", "exit 1");
  measure({"--retry-failed"});
  build(2);
  CHECK(measure({"--retry-failed"}).status == 0);
  CHECK(sums() == Arguments{"0", "8"});
}

TEST_CASE_METHOD(Nightly, "resume sees a change in what a script sources or imports") {
  // The shell stands in for Python, since only the script's words count.
  const auto [name, body, changed] = GENERATE(table<std::string, std::string, std::string>(
      {{"program", ". ./lib.sh", "lib.sh"},
       {"main.py", ". ./l*.py # import os, lib", "lib.py"},
       {"main.py", ". p*/deep/*.py # from pack.deep import lib", "pack/deep/lib.py"}}));
  write("pack/__init__.py", "");
  write(name, "#!/bin/sh\n" + body);
  declare("command = ['sh', '" + name + "']");
  for (const std::string night : {"1", "1", "2"}) {
    write(changed, "echo time " + night);
    measure({"--resume"});
  }
  CHECK(sums() == Arguments{"1", "2"});
}

TEST_CASE_METHOD(Nightly, "shards of a matrix that has grown leave the finished campaign alone") {
  const std::string matrix = GENERATE("[0, 1, 2, 3]", "[1, 2, 3]");
  const bool shares_file = GENERATE(false, true);
  for (const std::string& values : {std::string("[1, 2]"), matrix}) {
    declare("command = ['./program', '{n}']\nn = " + values);
    for (const std::string shard : {"0", "1"}) {
      const std::string file = shares_file ? "both.db" : shard + ".db";
      measure({"--shard", shard + "/2", "--resume", "--db", file});
      CHECK(ksweep({"merge", file}).status == 0);
    }
  }
  CHECK(sums() == Arguments{"2", matrix == "[1, 2, 3]" ? "3" : "4"});
  CHECK(value("SELECT sum(superseded) FROM results") == "0");
}

TEST_CASE("shards that had different variants are noticed") {
  const bool differ = GENERATE(false, true);
  const Bench bench;
  // A name lets the option stand in for another build.
  for (const std::string shard : {"0", "1"}) {
    REQUIRE(bench
                .run(probe("params = { size = [1, 2, 3] }"),
                     {"--shard", shard + "/2", "--db", shard + ".db", "--campaign", "c",
                      "--variant", differ && shard == "1" ? "right" : "right,serial"})
                .status == 0);
  }
  const Finished merged = bench.ksweep({"merge", "0.db", "1.db"});
  CHECK(merged.status == (differ ? 1 : 0));
  for (const std::string& text : {merged.err, bench.ksweep({"show"}).out}) {
    CHECK((text.find("different variants") != std::string::npos) == differ);
  }
}

}  // namespace
}  // namespace ksweep::test
