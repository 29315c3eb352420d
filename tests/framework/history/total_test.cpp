// The ranked time: a run with its share of the preparation, after the cost of the answer.
#include <cmath>

#include "archive.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

TrialRecord prepared(double ms, TrialRecord trial, std::size_t reuse = 1) {
  trial.findings.preparation = {ms, ms * 0.99, ms * 1.01};
  trial.reuse = reuse;
  return trial;
}

TrialRecord costing(double cost, TrialRecord trial) {
  trial.findings.cost = cost;
  return trial;
}

// As migration leaves the rows of an earlier format.
void forget_preparation(const Archive& archive, const std::string& id) {
  archive.query(
      "UPDATE trial SET prepare_ms = NULL, prepare_low_ms = NULL, prepare_high_ms = NULL "
      "WHERE campaign = (SELECT key FROM campaign WHERE id = '" +
      id + "')");
}

// With one blank between words.
std::string shown(const Archive& archive, const Arguments& arguments = {"show"}) {
  return join(split_words(archive.ksweep(arguments).out, " "), " ");
}

TEST_CASE("a preparation is charged over its reuse, in the views, in tables and after a dump") {
  Archive archive;
  archive.add("a1", {prepared(8, timed(1, "eager")), timed(3, "plain")});
  CHECK_THAT(shown(archive),
             contains("total interval run prepare") && contains("1 plain") &&
                 contains("2 eager cuda:0 256 9.000 ms -0.9% +0.9% 1.000 ms 8.000 ms"));
  archive.add("b1", {prepared(8, timed(1, "eager"), 8), prepared(0, timed(3, "plain"), 8)});
  CHECK_THAT(shown(archive), contains("1 eager") && contains("8.000 ms / 8"));
  const std::string winners =
      "SELECT variant || ' ' || total_ms || ' ' || median_ms FROM best ORDER BY campaign_id";
  CHECK(archive.column(winners) == Arguments{"plain 3.0 3.0", "eager 2.0 1.0"});
  CHECK(archive.cells("prepare_ms", {"export"}) == Arguments{"8", "0", "8", "0"});
  REQUIRE(archive.ksweep({"export", "--output", "all.dump"}).status == 0);
  const Session copy;
  REQUIRE(copy.ksweep({"merge", archive.path("all.dump")}).status == 0);
  const std::string all = "SELECT * FROM results ORDER BY trial_id";
  CHECK(copy.query(all) == archive.query(all));
}

TEST_CASE("rows of an earlier format keep their winners, and get their transfers") {
  Archive recent;
  recent.add("a1", {timed(1)});
  const Session old;
  old.query(read_file(build_directory() / "tests/format_2.sql"));
  old.query(
      "UPDATE trial SET device = 'cuda:0'; DELETE FROM timing WHERE phase != 'run'; "
      "INSERT INTO timing (trial, number, phase, ms) SELECT key, -column1, column2, column1 FROM "
      "trial, "
      "(VALUES (1, 'upload'), (2, 'download'), (4, 'prepare'))");
  const Arguments winners =
      old.column("SELECT trial_id || ' ' || median_ms || ' 3.0' FROM best ORDER BY 1");
  REQUIRE(!winners.empty());
  REQUIRE(old.ksweep({"merge", recent.database()}).status == 0);
  CHECK(old.column("SELECT trial_id || ' ' || total_ms || ' ' || transfer_ms FROM best "
                   "WHERE prepare_ms IS NULL ORDER BY 1") == winners);
}

TEST_CASE("a higher cost never beats or ties a lower one") {
  Archive archive;
  archive.add(
      "a1", {costing(12, timed(0.5, "hasty")), costing(11, timed(2, "tidy")), timed(0.1, "mute")});
  CHECK(archive.column("SELECT variant FROM best") == Arguments{"tidy"});
  CHECK_THAT(shown(archive), contains("1 tidy cuda:0 256 11 2.000 ms") && contains("2 hasty") &&
                                 contains("The least cost ranks first") && !contains("tied"));
  const Pair pair({costing(11, timed(2))}, {costing(12, timed(1))});
  CHECK(pair.only("verdict") == "costlier");
  CHECK(pair.only("note") == "cost differs: 11 -> 12");
  CHECK(pair.gate().status == 1);
  CHECK(Pair({costing(11, timed(2))}, {costing(12, timed(1)), costing(11, timed(2, "w"))})
            .only("variant", {"--best"}) == "w");
}

TEST_CASE("a disturbed trial has no place, and makes no step") {
  Archive archive;
  archive.add("a1", {disturbed(timed(1)), timed(2, "w")});
  CHECK(archive.column("SELECT variant FROM best") == Arguments{"w"});
  CHECK_THAT(shown(archive),
             contains("\n v cuda:0") && contains("1 w cuda:0") && contains(" disturbed\n"));
  archive.add("b1", {disturbed(timed(3, "w")), disturbed(timed(3, "w")), timed(2, "w")});
  CHECK(archive.cells("mark", {"history", "--variant", "w"}) == Arguments(4, "NULL"));
}

TEST_CASE("one GPU's trials are ranked together only under one timer") {
  Archive archive;
  const auto by_wall =
      with(timed(1, "odd"), [](TrialRecord& trial) { trial.findings.timer = Timer::wall; });
  archive.add("a1", {timed(2), timed(3, "w"), by_wall, on_cpu(timed(9, "x")),
                     with(by_wall, [](TrialRecord& trial) {
                       trial.variant = "split";
                       trial.ranks = 2;
                     })});
  CHECK_THAT(shown(archive), contains("1 split ") && contains("2 v ") && contains("4 x ") &&
                                 contains("k n=1 (timer wall)") && contains("1 odd "));
}

TEST_CASE("a trial that stopped short of its precision says so") {
  Archive archive;
  const auto rough = with(timed(1, "rough"), [](TrialRecord& trial) {
    for (Sample& sample : trial.samples) sample.ms *= 1 + 0.1 * sample.round;
  });
  archive.invocation.measure = {{"precision", 0.01}, {"samples", "auto"}};
  archive.add("a1", {rough});
  archive.add("b1", {timed(1)});
  archive.invocation.measure["samples"] = std::int64_t{15};
  archive.add("c1", {rough});
  CHECK_THAT(shown(archive, {"show", "a1"}), contains("short of 1% precision"));
  for (const char* id : {"b1", "c1"})
    CHECK_THAT(shown(archive, {"show", id}), !contains("short of"));
}

TEST_CASE("a GPU's speed-up over the CPU stands beside that with transfers") {
  Archive archive;
  archive.add("a1", {with(timed(1), [](TrialRecord& trial) { trial.findings.transfer_ms = 39; }),
                     on_cpu(timed(10))});
  CHECK_THAT(shown(archive), contains("speed-up with transfers") && contains("10.0x 0.250x"));
  const Record row = archive.rows({"compare", "cpu", "gpu", "--best"}).at(0);
  CHECK(std::abs(std::stod(row.at("ratio")) - 0.1) < 1e-9);
  CHECK(std::abs(std::stod(row.at("ratio_with_transfers")) - 4) < 1e-9);
}

TEST_CASE("compare sets like totals side by side") {
  CHECK(Pair({timed(1)}, {prepared(3, timed(0.5))}).only("verdict") == "slower");
  CHECK(Pair({prepared(1, timed(1))}, {prepared(1.05, timed(1))}).only("verdict") != "slower");

  const Pair reused({prepared(8, timed(1))}, {prepared(8, timed(1), 8)});
  CHECK(reused.only("ratio") == "1");
  CHECK(reused.only("note") == "reuse differs: both totals are for reuse = 8");

  const Pair uncharged({timed(1)}, {timed(1.1)});
  forget_preparation(uncharged, "a1");
  CHECK(uncharged.only("verdict") == "slower");
  CHECK(uncharged.only("note") == "NULL");

  const Pair charged({timed(1)}, {prepared(8, timed(1))});
  forget_preparation(charged, "a1");
  CHECK(charged.only("verdict") == "same");
  CHECK_THAT(charged.only("note"), contains("the runs alone"));
}

TEST_CASE("history shows where the total's meaning changes, and no step there") {
  Archive archive;
  archive.add("a1", {timed(1), timed(1)});
  forget_preparation(archive, "a1");
  archive.add("b1", {prepared(8, timed(1)), prepared(8, timed(1), 8), prepared(8, timed(1)),
                     prepared(20, timed(1)), prepared(20, timed(1))});
  CHECK(archive.cells("mark", {"history"}) ==
        Arguments{"NULL", "NULL", "redefined", "redefined", "NULL", "step", "NULL"});
  CHECK(archive.cells("total_ms", {"history"}) == Arguments{"1", "1", "9", "2", "9", "21", "21"});
  archive.add("c1",
              {with(timed(1), [](TrialRecord& trial) { trial.findings.timer = Timer::cupti; })});
  CHECK_THAT(shown(archive, {"history"}), contains("redefined preparation charged, reuse 8") &&
                                              contains("new timer: the runs under gated"));
}

}  // namespace
}  // namespace ksweep::test
