// `ksweep history`, `show` and `export`.
#include <random>

#include "archive.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

// "3 step, 7 outlier".
std::string marks_of(const std::vector<double>& times) {
  Archive archive;
  Trials trials;
  for (const double ms : times) trials.push_back(ms > 0 ? timed(ms) : failed(Status::crashed));
  archive.add("a1", trials);
  Arguments marks;
  for (int i = 0; const std::string& mark : archive.cells("mark", {"history", "k"})) {
    if (mark != "NULL") marks.push_back(std::to_string(i) + " " + mark);
    ++i;
  }
  return join(marks, ", ");
}

TEST_CASE("history tells steps from outliers, and skips failures") {
  CHECK(marks_of({1}).empty());
  CHECK(marks_of({1, 1.01, 0.995, 1}).empty());
  CHECK(marks_of({1, 1, 1, 1.05, 1.05, 1.05, 0.7, 0.7}) == "3 step, 6 step");
  CHECK(marks_of({1, 1, 2, 1, 1}) == "2 outlier");
  CHECK(marks_of({1, 1, 0, 2, 0, 2}) == "3 step");
  CHECK(marks_of({1, 2}) == "1 unconfirmed step");
}

TEST_CASE("history finds the one step in a long noisy series, and a slow drift") {
  std::mt19937_64 random(5);
  std::normal_distribution<double> noise(1, 0.03);
  std::vector<double> times(120);
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = (i < 70 ? 1 : 1.3) * noise(random);
  const std::string marks = marks_of(times);
  CHECK_THAT(marks, contains("70 step"));
  CHECK(marks.find("step") == marks.rfind("step"));
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = 1 + 0.001 * static_cast<double>(i);
  CHECK_THAT(marks_of(times), contains("step"));
}

TEST_CASE("history keeps series apart, narrows them, and names what changed") {
  Archive archive;
  for (const std::string id : {"a1", "b1", "c1"}) {
    const auto edit = [&](TrialRecord& trial) { trial.plugin.hash = id == "a1" ? "old" : "new"; };
    archive.add(id, {with(timed(id == "a1" ? 1 : 2), edit), timed(5, "w"), timed(9, "w", 1000)},
                {{"night", id}});
  }
  const auto medians = [&](Arguments options) {
    options.insert(options.begin(), "history");
    return join(archive.cells("median_ms", options), " ");
  };
  CHECK(medians({"k"}) == "1 2 2 5 5 5 9 9 9");
  CHECK(medians({"--kernel", "k", "--last", "1"}) == "2 5 9");
  CHECK(medians({"--steps"}) == "1 2 2");
  CHECK(medians({"--steps", "--threshold", "150%"}).empty());
  CHECK(medians({"--variant", "w", "--set", "n=1e3", "--block", "256", "--device", "gpu"}) ==
        "9 9 9");
  CHECK(medians({"--in", "night=a1"}) == "1 5 9");
  CHECK(medians({"--device", "cpu"}).empty());
  archive.add("d1", {with(timed(2), [](TrialRecord& trial) { trial.device.label = "cuda:1"; })});
  CHECK(medians({"--variant", "v", "--device", "Model A"}) == "1 2 2 2");
  CHECK(medians({"--variant", "v", "--device", "cuda:0"}) == "1 2 2");
  CHECK_THAT(archive.ksweep({"history", "k"}).out, contains("+100.0%  step: slower  new plugin"));
  CHECK_THAT(archive.ksweep({"history", "k", "--top", "1"}).err, contains("more series"));
  CHECK_THAT(archive.ksweep({"history", "kk"}).err, contains("did you mean 'k'"));
}

TEST_CASE("show gives a real campaign and its trial with their provenance") {
  Archive archive;
  const std::string experiment =
      "name = 'slices'\nmeasure = { samples = 6 }\n[[sweep]]\nkernel = 'pi'\ndevices = 'cpu'\n"
      "variants = 'scalar'\nthreads = 1\nparams = { n = 1000 }\n";
  REQUIRE(archive.run(experiment, {"--tag", "note=two words"}).status == 0);
  const Record stored = archive.query("SELECT * FROM results").at(0);
  const std::string campaign = archive.ksweep({"show"}).out;
  const std::string trial = archive.ksweep({"show", stored.at("trial_id").substr(0, 8)}).out;
  for (const std::string& shown : {campaign, trial}) {
    for (const char* column :
         {"campaign_id", "experiment", "host", "cpu", "plugin_hash", "variant"}) {
      CHECK_THAT(shown, contains(stored.at(column)));
    }
    CHECK_THAT(shown, contains("ksweep run experiment.toml --tag 'note=two words'"));
  }
  CHECK_THAT(campaign, contains("1 trial: 1 ok"));
  CHECK_THAT(trial, contains("value=3.14") && contains("Rounds"));
  CHECK(archive.ksweep({"show", "two words", "--experiment"}).out == experiment);
  CHECK(archive.cells("experiment_text", {"show", stored.at("trial_id")}) == Arguments{experiment});
}

TEST_CASE("show lists campaigns, and does not guess between ids") {
  Archive archive;
  archive.add("ab11", {with(timed(1), [](TrialRecord& trial) { trial.id = "ab22"; })},
              {{"try", "7"}});
  archive.add("cd11", {timed(1), failed(Status::wrong, "w"), failed(Status::skipped, "x")});
  CHECK(archive.cells("failed", {"show", "--list"}) == Arguments{"0", "1"});
  CHECK(archive.cells("campaign_id", {"show", "--list", "--top", "1"}) == Arguments{"cd11"});
  CHECK_THAT(archive.ksweep({"show"}).out,
             contains("Campaign cd11") && contains("wrong: the reason"));
  CHECK_THAT(archive.ksweep({"show", "7"}).out, contains("Campaign ab11"));
  CHECK_THAT(archive.ksweep({"show", "ab2"}).out, contains("Trial ab22"));
  CHECK_THAT(archive.ksweep({"show", "ab"}).err, contains("give more digits"));
  CHECK_THAT(archive.ksweep({"show", "70"}).err, contains("several trials"));
  CHECK_THAT(archive.ksweep({"show", "--experiment"}).err, contains("no experiment file"));
  CHECK(archive.ksweep({"show", "ee"}).status == 2);
  archive.add("ef11", {});
  CHECK_THAT(archive.ksweep({"show"}).out, contains("0 trials"));
  CHECK_THAT(archive.ksweep({"compare", "ab11", "ef11"}).err, contains("NEW has no trials"));
}

TEST_CASE("export gives trials, winners, samples and phases") {
  Archive archive;
  const auto in_one_slot = [](TrialRecord& trial) { trial.slot = "slot"; };
  archive.add("a1", {with(timed(9, "old"), in_one_slot), with(timed(2, "new"), in_one_slot),
                     with(timed(1), [](TrialRecord& t) { t.findings.phases = {{"load", 7}}; })});
  archive.add("b1", {timed(3, "w")});
  CHECK(archive.cells("variant", {"export"}) == Arguments{"new", "v", "w"});
  CHECK(archive.cells("variant", {"export", "a1", "--superseded"}) == Arguments{"old", "new", "v"});
  CHECK(archive.cells("variant", {"export", "--best"}) == Arguments{"v", "w"});
  CHECK(archive.cells("ms", {"export", "--phases"}) == Arguments{"7"});
  CHECK(archive.cells("ms", {"export", "--samples", "--variant", "v"}) ==
        archive.cells("ms", {"query",
                             "SELECT ms FROM timings JOIN results USING (trial_id) "
                             "WHERE variant = 'v' AND phase = 'run'"}));
  CHECK(archive.cells("host", {"export", "--samples", "--provenance"}) == Arguments(45, "here"));
}

TEST_CASE("export writes files, but never over the database") {
  Archive archive;
  archive.add("a1", {timed(1)});
  CHECK(archive.ksweep({"export", "-o", "out.json"}).status == 0);
  CHECK(read_file(archive.path("out.json")) == archive.ksweep({"export", "--format", "json"}).out);
  CHECK(archive.ksweep({"export", "-o", "./results.db"}).status == 2);
  CHECK(archive.ksweep({"export", "-o", "no/folder.csv"}).status == 2);
  CHECK(archive.ksweep({"export", "-o", "/dev/full"}).status == 3);
  CHECK(archive.number("SELECT count(*) FROM results") == 1);
}

TEST_CASE("names stay text in every command") {
  Archive archive;
  const std::string name = "=1+1\x1b[2J";
  archive.add("a1", {timed(1, name)}, {{"note", name}});
  for (Arguments command :
       std::vector<Arguments>{{"show"}, {"show", "7000"}, {"history"}, {"compare", "a1", "a1"}}) {
    CAPTURE(command);
    CHECK_THAT(archive.ksweep(command).out, contains("=1+1\\x1b[2J") && !contains("\x1b"));
    command.insert(command.end(), {"--format", "csv"});
    CHECK_THAT(archive.ksweep(command).out, contains(",'=1+1") && !contains(",=1+1"));
  }
}

}  // namespace
}  // namespace ksweep::test
