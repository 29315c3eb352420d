// A history of many runs stays whole: through resuming, merging, retagging and deleting.
#include <algorithm>
#include <csignal>

#include "nightly.hpp"

namespace ksweep::test {
namespace {

TEST_CASE_METHOD(Nightly, "each night is a campaign of its own, however it is started") {
  const Arguments options =
      GENERATE(Arguments{"--resume"}, Arguments{"--retry-failed"},
               Arguments{"--resume", "--tag", "job=nightly"}, Arguments{"--campaign", "nightly"},
               Arguments{"--campaign", "nightly", "--resume"});
  for (const int night : {1, 2, 3}) {
    build(night);
    REQUIRE(measure(options).status == 0);
  }
  CHECK(sums() == Arguments{"4", "8", "12"});
}

TEST_CASE_METHOD(Nightly, "runs of one name that measure other trials form one campaign") {
  for (const char* values : {"n=1,2", "n=3"}) measure({"--campaign", "all", "--set", values});
  measure({"--campaign", "all", "--set", "n=4", "--db", "other.db"});
  CHECK(ksweep({"merge", "other.db"}).status == 0);
  CHECK(sums() == Arguments{"4"});
  measure({"--campaign", "all", "--db", "again.db"});
  CHECK(ksweep({"merge", "again.db"}).status == 0);
  CHECK(sums() == Arguments{"4", "4"});
}

TEST_CASE_METHOD(Nightly, "resume sees a change in whatever a command runs or reads") {
  script("wrapper", R"sh(exec "$(dirname "$0")/program")sh");
  script("reader", R"sh(echo time $(cat "${1#*=}"))sh");
  const std::string command =
      GENERATE("'sh', 'program'", "'env', './program'", "'sh', '-c', './program 1'", "'./wrapper'",
               "'./reader', '--input=data'");
  CAPTURE(command);
  declare("command = [" + command + "]");
  write("data", "1");
  measure();
  CHECK_THAT(measure({"--resume"}).err, contains("0 trials to run"));
  build(2);
  write("data", "2");
  measure({"--resume"});
  CHECK(sums() == Arguments{"1", "2"});
}

TEST_CASE_METHOD(Nightly, "resume heeds a variable, but neither a token nor an output file") {
  script("program", R"sh(echo $$ > "$4"; echo time $1)sh");
  declare("command = ['./program', '{env.SIZE}', '{env.MY_TOKEN}', '-o', 'log']");
  for (const auto& [size, token] : {std::pair("1", "abc"), {"1", "def"}, {"2", "def"}}) {
    environment = {std::string("SIZE=") + size, std::string("MY_TOKEN=") + token};
    measure({"--resume"});
  }
  CHECK(sums() == Arguments{"1", "2"});
}

TEST_CASE_METHOD(Nightly, "a run that was cut short keeps the trials that still hold") {
  script("other", "echo time 10");
  script("last", "[ -e awake ] || { touch asleep; sleep 600; }; echo time 100");
  declare("command = [['./program'], ['./other'], ['./last']]");
  const auto process = start({"run", "e.toml"});
  REQUIRE(eventually(
      [&] { return std::filesystem::exists(path("asleep")) && sums() == Arguments{"11"}; }));
  kill(process->pid(), SIGTERM);
  process->wait();
  write("awake", "");
  build(2);
  CHECK_THAT(measure({"--resume"}).err, contains("2 trials to run, 1 already done"));
  CHECK(sums() == Arguments{"112"});
}

TEST_CASE_METHOD(Nightly, "shards in fresh files merge into a campaign a night, in any order") {
  Arguments files;
  for (const int night : {1, 2}) {
    build(night);
    for (const std::string shard : {"0", "1"}) {
      files.push_back(std::to_string(night) + "-" + shard + ".db");
      REQUIRE(measure({"--shard", shard + "/2", "--resume", "--db", files.back()}).status == 0);
    }
  }
  do {
    CAPTURE(files);
    std::filesystem::remove(database());
    REQUIRE(ksweep({"merge", files[0], files[1], files[2], files[3], files[0]}).status == 0);
    CHECK(sums() == Arguments{"4", "8"});
    CHECK(column("SELECT trials FROM campaigns") == Arguments{"4", "4"});
  } while (std::ranges::next_permutation(files).found);

  REQUIRE(ksweep({"merge", "2-1.db", "results.db", "1-0.db", "--db", "copy.db"}).status == 0);
  CHECK(csv("SELECT sum(median_ms) s FROM results GROUP BY campaign_id ORDER BY 1", "copy.db") ==
        "s\n4\n8\n");
}

TEST_CASE_METHOD(Nightly, "a night that lacks a shard does not take the next night's") {
  measure({"--shard", "1/2"});
  query(
      "UPDATE invocation SET started_at = '2020-01-01T00:00:00.000Z', finished_at = "
      "'2020-01-01T00:01:00.000Z'");
  build(2);
  for (const std::string shard : {"0", "1"}) {
    measure({"--shard", shard + "/2", "--db", shard + ".db"});
    ksweep({"merge", shard + ".db"});
  }
  CHECK(sums() == Arguments{"2", "8"});
}

TEST_CASE_METHOD(Nightly, "shards that keep their files also make a campaign a night") {
  const bool shares_file = GENERATE(false, true);
  for (const int night : {1, 2}) {
    build(night);
    for (const std::string shard : {"0", "1"}) {
      const std::string file = shares_file ? "both.db" : shard + ".db";
      measure({"--shard", shard + "/2", "--resume", "--db", file});
      ksweep({"merge", file});
    }
  }
  CHECK(sums() == Arguments{"4", "8"});
}

TEST_CASE_METHOD(Nightly, "a real row wins over its anonymous copy, in either order") {
  measure({"--tag", "from=/data/private/g.txt"});
  ksweep({"export", "--anonymous", "-o", "a.dump"});
  CHECK(ksweep({"merge", "a.dump", "results.db", "--db", "first.db"}).status == 0);
  CHECK(ksweep({"merge", "results.db", "a.dump", "--db", "second.db"}).status == 0);
  const std::string all = "SELECT * FROM results JOIN provenance USING (trial_id) ORDER BY 1";
  CHECK_THAT(csv(all, "results.db"), contains("private"));
  for (const char* file : {"first.db", "second.db"})
    CHECK(csv(all, file) == csv(all, "results.db"));
}

TEST_CASE_METHOD(Nightly, "copies of a trial that disagree are reported") {
  const auto [edit, words] = GENERATE(table<std::string, std::string>(
      {{"UPDATE trial SET median_ms = 7 WHERE key = 1", "median_ms is 7.0, but 1.0"},
       {"UPDATE trial SET variant = 'x' WHERE key = 1", "variant is 'x'"},
       {"UPDATE timing SET ms = 7 WHERE trial = 1", "samples"}}));
  measure();
  ksweep({"merge", "results.db", "--db", "copy.db"});
  query(edit);
  const Finished merged = ksweep({"merge", "results.db", "--db", "copy.db"});
  CHECK(merged.status == 1);
  CHECK_THAT(merged.err, contains(words) && contains(value("SELECT id FROM trial WHERE key = 1")));
  CHECK(csv("SELECT max(median_ms) m FROM results", "copy.db") == "m\n1\n");
}

TEST_CASE_METHOD(Nightly, "campaigns are retagged and deleted, and never more than was meant") {
  for (const int night : {1, 2, 3}) {
    build(night);
    measure({"--tag", "job=nightly"});
  }
  CHECK(ksweep({"tag", "latest~2", "note=it's \"good\"", "--remove", "job"}).status == 0);
  CHECK(value("SELECT tags FROM campaigns ORDER BY started_at") == R"({"note":"it's \"good\""})");
  CHECK(ksweep({"tag", "latest", "--remove", "absent"}).status == 2);
  CHECK(ksweep({"tag", "job=nightly", "a=b"}).status == 2);
  CHECK(ksweep({"delete", "job=nightly"}).status == 2);
  CHECK(ksweep({"delete", "latest", "nonsense"}).status == 2);
  CHECK_THAT(ksweep({"delete", "job=nightly", "--dry-run"}).out, contains("Would delete"));
  query("UPDATE trial SET variant = 'odd' WHERE key = 1");
  CHECK_THAT(ksweep({"delete", "variant=odd"}).err, contains("only some trials"));
  CHECK(sums() == Arguments{"4", "8", "12"});
  CHECK(ksweep({"delete", "job=nightly", "--all"}).status == 0);
  CHECK(sums() == Arguments{"4"});
  CHECK(query("PRAGMA foreign_key_check").empty());
  CHECK(ksweep({"delete", "latest", "--db", "absent.db"}).status == 2);
  CHECK_FALSE(std::filesystem::exists(path("absent.db")));
}

TEST_CASE_METHOD(Nightly, "a database goes on working after rows were deleted by hand") {
  const std::string table = GENERATE("campaign", "invocation", "trial", "timing");
  if (GENERATE(false, true)) {
    query(read_file(build_directory() / "tests/format_2.sql"));
  } else {
    measure();
  }
  query("DELETE FROM " + table);
  CHECK(ksweep({"export", "-o", "a.dump"}).status == 0);
  CHECK(ksweep({"merge", "a.dump", "results.db", "--db", "copy.db"}).status == 0);
  build(2);
  CHECK(measure().status == 0);
  CHECK(sums().back() == "8");
  CHECK(query("PRAGMA foreign_key_check").empty());
}

}  // namespace
}  // namespace ksweep::test
