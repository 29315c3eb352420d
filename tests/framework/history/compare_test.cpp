// `ksweep compare`: verdicts, matching and selectors.
#include "archive.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

void move_to_model_b(TrialRecord& trial) { trial.device = {"cuda:1", 1, "Model B", "GPU-b0"}; }

TEST_CASE("each trial gets a ratio, an interval and a verdict, with regressions first") {
  const auto shaky = with(timed(1, "shaky"), [](TrialRecord& trial) {
    for (Sample& sample : trial.samples) sample.ms *= 0.9 + 0.15 * sample.round;
  });
  const Pair pair(
      {timed(1, "equal"), timed(1, "up"), timed(1, "down"), timed(1, "shaky"), timed(1, "breaks"),
       failed(Status::crashed, "mends"), timed(1, "gone"), failed(Status::wrong, "broken")},
      {timed(1.005, "equal"), timed(1.03, "up"), timed(0.5, "down"), shaky,
       failed(Status::wrong, "breaks"), timed(1, "mends"), timed(1, "added"),
       failed(Status::wrong, "broken")});
  const std::vector<Record> rows = pair.compared();
  Arguments verdicts;
  for (const Record& row : rows) verdicts.push_back(row.at("variant") + ": " + row.at("verdict"));
  REQUIRE(verdicts == Arguments{"breaks: now fails", "up: slower", "down: faster", "mends: fixed",
                                "shaky: too noisy", "equal: same", "broken: not timed",
                                "added: unmatched", "gone: unmatched"});
  CHECK(rows[0].at("note") == "NEW wrong (the reason)");
  CHECK(rows[1].at("ratio") == "1.03");
  CHECK(std::stod(rows[1].at("ratio_low")) > 1);
  CHECK(std::stod(rows[1].at("ratio_high")) > 1.03);
  CHECK(rows[7].at("note") == "only in NEW");
  CHECK(rows[8].at("note") == "only in OLD");
  const Finished table = pair.ksweep({"compare", "a1", "b1"});
  CHECK(table.status == 0);
  CHECK_THAT(table.out, contains("9 comparisons: 1 now fails, 1 slower, 1 faster, 1 fixed"));
}

TEST_CASE("a change under the threshold, or within the timer's floor, is not a change") {
  const Pair pair({timed(1)}, {timed(1.04)});
  CHECK(pair.only("verdict") == "slower");
  CHECK(pair.only("verdict", {"--threshold", "5%"}) == "same");
  CHECK(pair.only("verdict", {"--threshold", "0.05"}) == "same");
  CHECK_THAT(pair.ksweep({"compare", "a1", "b1", "--threshold", "5"}).err, contains("such as 5%"));
  CHECK(Pair({timed(0.01)}, {timed(0.0104)}).only("verdict") == "too noisy");
  CHECK(Pair({timed(0)}, {timed(0)}).only("ratio") == "1");
}

TEST_CASE("earlier repeats widen an interval, and later ones do not") {
  Archive archive;
  const auto add_repeats = [&](const std::string& id) {
    archive.add(id, {timed(1), timed(1.1), timed(0.95), timed(1.05), timed(0.9)});
  };
  archive.add("a1", {timed(1)});
  archive.add("b1", {timed(1.05)});
  add_repeats("c1");
  archive.add("d1", {timed(1.05)});
  CHECK(archive.cells("verdict", {"compare", "a1", "b1"}) == Arguments{"slower"});
  CHECK(archive.cells("verdict", {"compare", "a1", "d1"}) == Arguments{"too noisy"});
}

TEST_CASE("a match survives a new plugin, a moved file, a renumbered GPU and a new default block") {
  const auto by_default = [](TrialRecord& trial) { trial.recipe = {{"block", ""}}; };
  const auto changed = with(with(timed(2), by_default), [](TrialRecord& trial) {
    trial.plugin.hash = "hash2";
    trial.params_json = trial.question_json = R"({"graph":"moved/here.txt"})";
    trial.device.label = "cuda:3";
    trial.launch.block = {512, 1, 1};
  });
  const Pair pair({with(timed(1), by_default)}, {changed});
  CHECK(pair.only("verdict") == "slower");
  CHECK(pair.only("note") == "NULL");
  CHECK(Pair({with(timed(1), by_default)}, {timed(2)}).only("verdict") == "slower");
}

TEST_CASE("other blocks, speed parameters and contents do not match") {
  const auto note_after = [](void (*change)(TrialRecord&)) {
    const std::vector<Record> rows = Pair({timed(1)}, {with(timed(1), change)}).compared();
    REQUIRE(rows.size() == 2);
    return rows.back().at("note");
  };
  CHECK(note_after([](TrialRecord& t) { t.launch.block = {256, 2, 1}; }) == "only in NEW");
  CHECK(note_after([](TrialRecord& t) { t.params_json = R"({"n":1,"unroll":4})"; }) ==
        "only in NEW");
  CHECK_THAT(note_after([](TrialRecord& t) { t.question_id = "edited"; }),
             contains("other content"));
  CHECK_THAT(note_after(move_to_model_b), contains("another device"));
}

TEST_CASE("what differs besides the code is flagged") {
  Archive archive;
  archive.add("a1", {timed(1)});
  archive.invocation.machine.driver = "590";
  archive.invocation.seed = 2;
  archive.add("b1", {with(timed(1), [](TrialRecord& trial) {
                trial.question_id = "of the other seed";
                trial.cold_cache = false;
                trial.samples[0].throttled = "power";
                trial.device.uuid = "GPU-a1";
              })});
  CHECK(archive.cells("note", {"compare", "a1", "b1"}) ==
        Arguments{"NEW has 1 throttled sample; cache differs: cold "
                  "-> hot; driver differs: 580 -> 590; seed differs: 1 -> 2; on another card"});
}

TEST_CASE("devices are compared when asked, within a campaign too") {
  const Pair pair({timed(1)}, {with(timed(0.5), move_to_model_b)});
  CHECK(pair.only("ratio", {"--across-devices"}) == "0.5");
  CHECK(pair.cells("ratio", {"compare", "device=model b", "device=Model A"}) == Arguments{"2"});
  Archive both;
  both.add("c1", {timed(1), with(timed(0.25), move_to_model_b)});
  CHECK(both.cells("ratio", {"compare", "latest,cuda:0", "latest,cuda:1"}) == Arguments{"0.25"});
}

TEST_CASE("the option --best compares the winners, whatever their variants") {
  const Pair pair({timed(2, "x"), timed(3, "y")},
                  {timed(4, "x"), timed(1, "z"), failed(Status::wrong, "y")});
  CHECK(pair.only("ratio", {"--best"}) == "0.5");
  CHECK_THAT(pair.ksweep({"compare", "a1", "b1", "--best"}).out, contains("x -> z"));
}

TEST_CASE("superseded trials are not compared") {
  const auto in_one_slot = [](TrialRecord& trial) { trial.slot = "slot"; };
  Pair pair({timed(1)}, {with(failed(Status::crashed), in_one_slot)});
  pair.add("b1", {with(timed(1), in_one_slot)});
  CHECK(pair.only("verdict") == "same");
}

TEST_CASE("campaigns are selected by id, tag, commit, age and their combinations") {
  Archive archive;
  archive.invocation.git_commit = "c0ffee11";
  archive.add("aa11", {timed(1)}, {{"branch", "main"}});
  archive.add("aa22", {timed(4)}, {{"branch", "main"}, {"note", "it's a,b+c"}});
  archive.invocation.git_commit = "c0ffee22";
  archive.add("bb33", {timed(8)}, {{"branch", "fix"}});
  for (const auto& [selector, ms] : std::map<std::string, std::string>{{"AA1", "1"},
                                                                       {"main", "2"},
                                                                       {"branch=main", "2"},
                                                                       {"note=it's a,b+c", "4"},
                                                                       {"latest~2", "1"},
                                                                       {"main,latest", "4"},
                                                                       {"aa1+aa2", "2"},
                                                                       {"c0ffee1", "2"},
                                                                       {"commit=c0ffee1", "2"},
                                                                       {"nightly", "2"},
                                                                       {"latest", "8"}}) {
    CAPTURE(selector);
    CHECK(archive.cells("old_ms", {"compare", selector, "fix"}) == Arguments{ms});
  }
  for (const auto& [selector, message] : Record{{"aa", "give more digits"},
                                                {"c0ffee", "give more digits"},
                                                {"branch=dev", "matches 'branch=dev'"},
                                                {"latest~3", "no campaign"},
                                                {"main,fix", "matches 'fix'"},
                                                {"", "no campaign"},
                                                {"%", "no campaign"},
                                                {"' OR 1 --", "no campaign"}}) {
    CAPTURE(selector);
    const Finished refused = archive.ksweep({"compare", selector, "fix"});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(message));
  }
}

TEST_CASE("real campaigns match after their plugin has moved and changed") {
  Archive archive;
  const std::string plugin = read_file(build_directory() / "tests/plugins/gpu/spin.so");
  archive.write("old/spin.so", plugin);
  archive.write("new/spin.so", plugin + "more");
  for (const char* side : {"old", "new"}) {
    REQUIRE(
        archive
            .ksweep({"run", "--kernel", "spin", "--device", "cpu", "--set", "us=1,2", "--samples",
                     "6", "--plugin-dir", side, "--tag", std::string("side=") + side})
            .status == 0);
  }
  CHECK(archive.number("SELECT count(DISTINCT plugin_hash) FROM results") == 2);
  CHECK(archive.cells("old_runs", {"compare", "old", "new"}) == Arguments{"1", "1"});
  CHECK(archive.cells("new_runs", {"compare", "old", "new"}) == Arguments{"1", "1"});
}

}  // namespace
}  // namespace ksweep::test
