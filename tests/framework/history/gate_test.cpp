// `ksweep compare --fail-on-regression`, and what is said of incomplete campaigns.
#include <filesystem>

#include "archive.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

TrialRecord unverified(TrialRecord trial) {
  trial.outcome = {Status::unverified};
  return trial;
}

TrialRecord timed_by(Timer timer, TrialRecord trial) {
  trial.findings.timer = timer;
  return trial;
}

TEST_CASE("the gate fails for a slowdown, a new failure, or nothing to compare") {
  CHECK(Pair({timed(1)}, {timed(1.1)}).gate().status == 1);
  CHECK(Pair({timed(1)}, {failed(Status::timeout)}).gate().status == 1);
  CHECK(Pair({timed(1)}, {timed_by(Timer::wall, failed(Status::crashed))}).only("verdict") ==
        "now fails");
  CHECK(Pair({timed(1), timed(1)}, {timed(1), failed(Status::wrong)}).gate().status == 1);
  CHECK(Pair({timed(1)}, {timed(1), failed(Status::wrong, "added")}).gate().status == 1);
  CHECK(Pair({timed(1)}, {timed(1, "other")}).gate().status == 2);
  CHECK(Pair({timed(1)}, {timed(0.5)}).gate().status == 0);
  CHECK(Pair({timed(1)}, {timed(1), timed(9, "added")}).gate().status == 0);
  CHECK(Pair({failed(Status::wrong)}, {failed(Status::wrong)}).gate().status == 0);
}

TEST_CASE("the gate fails for an unverified trial, however fast") {
  const Pair lost({timed(1)}, {unverified(timed(0.5))});
  CHECK(lost.only("verdict") == "now unverified");
  CHECK(lost.gate().status == 1);
  CHECK(lost.gate({"--best"}).status == 1);
  const Pair never({unverified(timed(1))}, {unverified(timed(0.5))});
  CHECK(never.only("verdict") == "faster");
  CHECK(never.gate().status == 1);
  CHECK_THAT(never.gate().err, contains("1 trial of NEW went unverified"));
  CHECK(Pair({unverified(timed(1))}, {timed(1)}).gate().status == 0);
}

TEST_CASE("the gate fails if NEW lacks or skips what OLD ran") {
  const Pair pair({timed(1), timed(1, "w"), timed(1, "x"), timed(1, "v", 2)}, {timed(1)});
  CHECK(pair.gate().status == 1);
  CHECK_THAT(pair.gate().err, contains("3 trials of OLD did not run in NEW"));
  CHECK(pair.gate({"--best"}).status == 1);
  CHECK(pair.gate({"--allow-missing"}).status == 0);
  CHECK(pair.gate({"--variant", "v", "--set", "n=1"}).status == 0);
  CHECK(Pair({timed(1)}, {failed(Status::skipped)}).gate().status == 1);
  CHECK(Pair({timed(1), failed(Status::skipped, "w")}, {timed(1)}).gate().status == 0);
}

TEST_CASE("times of different timers are not compared, and the gate names the remedy") {
  const TrialRecord by_cupti = timed_by(Timer::cupti, timed(0.0075));
  const Pair pair({timed(0.01), on_cpu(timed(1))}, {by_cupti, on_cpu(timed(1))});
  CHECK(pair.cells("note", {"compare", "a1", "b1", "--device", "gpu"}) ==
        Arguments{"only in OLD; timer differs: gated -> cupti",
                  "only in NEW; timer differs: gated -> cupti"});
  for (const Arguments& options :
       {Arguments{}, {"--best"}, {"--device", "gpu"}, {"--across-devices"}, {"--allow-missing"}}) {
    CAPTURE(options);
    const Finished gate = pair.gate(options);
    CHECK(gate.status == 2);
    CHECK_THAT(gate.err, contains("--timer gated"));
  }
  CHECK_THAT(pair.ksweep({"compare", "a1", "b1"}).err, contains("--timer gated"));
  CHECK(Pair({timed(0.01), by_cupti}, {by_cupti}).gate().status == 0);
}

TEST_CASE("a disturbed trial or another cache state does not pass the gate") {
  const Pair pair({timed(5)}, {disturbed(timed(6.9))});
  CHECK(pair.only("verdict") == "disturbed");
  CHECK(pair.only("ratio") == "NULL");
  CHECK(pair.gate().status == 2);
  const Pair repeated({timed(5)}, {disturbed(timed(6.9)), timed(5)});
  CHECK(repeated.only("verdict") == "same");
  CHECK(repeated.only("note") == "NEW disturbed in 1 of 2");
  CHECK(repeated.gate().status == 0);
  const auto hot = with(timed(1), [](TrialRecord& trial) { trial.cold_cache = false; });
  CHECK(Pair({timed(2)}, {hot}).gate().status == 2);
}

TEST_CASE("show and compare say which shards and trials are missing") {
  Archive archive;
  archive.invocation.planned = 1;
  archive.add("a1", {timed(1)});
  archive.shards = 3;
  archive.invocation.shard = 1;
  archive.invocation.planned = 4;
  archive.add("b1", {timed(1)});
  const std::string gaps =
      "2 of 3 shards are missing (number 0, 2); 3 of 4 planned trials are missing";
  CHECK_THAT(archive.ksweep({"show"}).out, contains(gaps));
  CHECK_THAT(archive.ksweep({"show", "--format", "csv"}).err, contains(gaps));
  CHECK_THAT(archive.ksweep({"show", "a1"}).out, !contains("missing"));
  CHECK(archive.cells("incomplete", {"show", "--list"}) == Arguments{"NULL", gaps});
  CHECK_THAT(archive.ksweep({"compare", "a1", "b1"}).out,
             contains("NEW's campaign b1 is incomplete: " + gaps) && !contains("OLD's"));
  CHECK_THAT(archive.ksweep({"report", "--output", "-"}).out, contains(gaps));
}

TEST_CASE("the manual's CI job keeps a baseline, and stops a slower or a broken program") {
  const Session session;
  const std::string manual = read_file(build_directory() / "tests/regressions-in-ci.md");
  const std::size_t start = manual.find("#!/bin/sh");
  REQUIRE(start != std::string::npos);
  session.write("job", manual.substr(start, manual.find("```", start) - start));
  session.write("kernels.toml", R"toml(measure = { samples = 3, warmup = 0 }
[[sweep]]
kernel = "command"
devices = "cpu"
threads = 1
expect = { count = 42 }
params = { command = ["cat", "printed"], time = 'time (\S+)', answers = ['count=count (\d+)'] }
)toml");
  const auto job = [&](const std::string& printed, const std::string& accept) {
    session.write("printed", printed);
    const Finished finished = Process({"ACCEPT=" + accept, "TMPDIR=" + session.path(""), "sh", "-c",
                                       R"(PATH=$0:$PATH exec sh job)",
                                       std::filesystem::path(program("ksweep")).parent_path()},
                                      session.root())
                                  .wait();
    UNSCOPED_INFO(finished.out << finished.err);
    return finished.status;
  };
  CHECK(job("time 1\ncount 42\n", "0") == 2);
  REQUIRE(job("time 1\ncount 42\n", "1") == 0);
  const std::string baseline = read_file(session.path("baseline.dump"));
  CHECK(job("time 1\ncount 42\n", "0") == 0);
  CHECK(job("time 1.5\ncount 42\n", "0") == 1);
  CHECK(job("time 0.5\ncannot open input\n", "0") == 1);
  CHECK(read_file(session.path("baseline.dump")) == baseline);
  REQUIRE(job("time 1.5\ncount 42\n", "1") == 0);
  CHECK(job("time 1.5\ncount 42\n", "0") == 0);
}

}  // namespace
}  // namespace ksweep::test
