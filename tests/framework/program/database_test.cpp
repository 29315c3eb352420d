// The database file: whose it is, who may write it at once, and what survives.
#include <filesystem>

#include "bench.hpp"

namespace ksweep::test {
namespace {

std::string one_trial() { return probe("variants = 'right'"); }

TEST_CASE("a file that is not ksweep's, or is newer, is refused and left untouched") {
  const Bench bench;
  std::string words;
  SECTION("text") {
    bench.write("results.db", "my notes\n");
    words = "not a ksweep database";
  }
  SECTION("another program's") {
    bench.query("PRAGMA journal_mode = WAL; CREATE TABLE results (x); PRAGMA user_version = 1");
    words = "not a ksweep database";
  }
  SECTION("newer") {
    bench.run(one_trial());
    bench.query("PRAGMA user_version = 1000");
    words = "newer ksweep";
  }
  const std::string before = read_file(bench.database());
  for (const Finished& run : {bench.run(one_trial()), bench.ksweep({"query", "SELECT 1"}),
                              bench.ksweep({"merge", "results.db", "--db", "other.db"})}) {
    CHECK(run.status == 2);
    CHECK_THAT(run.err, contains(words));
  }
  CHECK(read_file(bench.database()) == before);
  CHECK_FALSE(std::filesystem::exists(bench.database() + "-wal"));
  CHECK_FALSE(std::filesystem::exists(bench.path("other.db")));
}

TEST_CASE("the database is --db, else KSWEEP_DB, else results/results.db") {
  Bench bench;
  bench.write("empty.db", "");
  CHECK(bench.run(one_trial(), {"--db", "empty.db"}).status == 0);
  CHECK_FALSE(std::filesystem::exists(bench.database()));
  bench.environment.emplace_back("KSWEEP_DB=");
  CHECK(bench.run(one_trial()).status == 0);
  CHECK(std::filesystem::exists(bench.path("results/results.db")));
  CHECK(bench.run(one_trial(), {"--db", "empty.db/inside.db"}).status == 3);
}

TEST_CASE("query reads in four formats, and cannot write") {
  const Bench bench;
  bench.run(one_trial());
  const auto output = [&](const char* format) {
    return bench
        .ksweep(
            {"query", "--format", format,
             "SELECT samples AS n, -0.5 AS x, NULL AS none, 'a,\"b\"|<i>' AS text FROM results"})
        .out;
  };
  CHECK(output("table") == "n     x  none  text\n3  -0.5        a,\"b\"|<i>\n");
  CHECK(output("csv") == "n,x,none,text\n3,-0.5,,\"a,\"\"b\"\"|<i>\"\n");
  CHECK(output("json") == R"([{"n":3,"x":-0.5,"none":null,"text":"a,\"b\"|<i>"}])"
                          "\n");
  CHECK_THAT(output("markdown"), contains(R"(| 3 | -0.5 |  | a,"b"\|\<i\> |)"));
  CHECK(bench.ksweep({"query", "--format", "json", "SELECT 1 WHERE 0"}).out == "[]\n");
  CHECK_THAT(bench.ksweep({"query", "SELECT median FROM results"}).err,
             contains("did you mean 'median_ms'"));

  const std::string before = read_file(bench.database());
  for (const char* sql :
       {"DELETE FROM trial", "SELECT 1; DROP VIEW best", "PRAGMA user_version = 7",
        "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'", "PRAGMA journal_mode = DELETE"}) {
    INFO(sql);
    CHECK(bench.ksweep({"query", sql}).status == 2);
  }
  CHECK(read_file(bench.database()) == before);
  CHECK_FALSE(std::filesystem::exists(bench.path("new.db")));
}

TEST_CASE("several processes write one new database at once") {
  Bench bench;
  const std::string journal = GENERATE("wal", "delete");
  bench.environment.push_back("KSWEEP_JOURNAL=" + journal);
  bench.write("e.toml",
              probe("variants = 'right'\nparams = { size = { from = 20, to = 39 }, ms = 5 }"));
  std::vector<std::unique_ptr<Process>> writers(6);
  for (auto& writer : writers) writer = bench.start({"run", "e.toml"});
  for (auto& writer : writers) {
    const Finished run = writer->wait();
    INFO(run.err);
    CHECK(run.status == 0);
  }
  CHECK(bench.column("SELECT trials FROM campaigns") == Texts(6, "20"));
  CHECK(bench.value("PRAGMA journal_mode") == journal);
}

TEST_CASE("a reader in the middle of a query does not hold up a campaign") {
  const Bench bench;
  bench.run(one_trial());
  const auto reader = bench.start(
      {"query", "--format", "csv",
       "WITH RECURSIVE r(n) AS (SELECT samples FROM results UNION ALL SELECT n + 1 FROM r) "
       "SELECT n FROM r WHERE n < 0"});
  REQUIRE(eventually([&] { return std::filesystem::exists(bench.database() + "-shm"); }));
  CHECK(bench.run(one_trial()).status == 0);
  CHECK(bench.value("SELECT count(*) FROM results") == "2");
}

TEST_CASE("a full disk exits with 3 and loses no committed trial") {
  const Bench bench;
  bench.run(one_trial());
  bench.write("big.toml",
              sweep("kernel = 'bowl'\nparams = { a = { from = 1, to = 300 } }", "samples = 200"));
  const Finished full =
      Process({bench.environment[0], "sh", "-c", R"(ulimit -f 600; exec "$@")", "sh",
               program("ksweep"), "run", "big.toml", "-q", "--db", "results.db"},
              bench.root())
          .wait();
  CHECK(full.status == 3);
  CHECK_THAT(full.err, contains("free some disk space"));
  CHECK(bench.value("PRAGMA integrity_check") == "ok");
  CHECK(bench.value("SELECT status FROM results WHERE kernel = 'probe'") == "ok");
  CHECK(bench.ksweep({"run", "big.toml", "--resume"}).status == 0);
  CHECK(bench.value("SELECT count(*) FROM timings WHERE phase = 'run'") == "60003");
}

TEST_CASE("a database of each released format opens whole, and takes new campaigns") {
  const std::string format = GENERATE("1", "2");
  const Bench bench;
  const std::filesystem::path fixture = build_directory() / ("tests/format_" + format + ".sql");
  bench.query(read_file(fixture));
  const std::string everything =
      "SELECT * FROM results JOIN timings USING (trial_id) JOIN provenance USING (trial_id) "
      "WHERE experiment LIKE 'format-%' ORDER BY trial_id, phase, sample";
  const std::vector<Record> before = bench.query(everything);
  REQUIRE(before.size() > 10);
  CHECK_THAT(bench.ksweep({"query", "SELECT experiment FROM best"}).out,
             contains("format-" + format));
  CHECK(bench.run(one_trial()).status == 0);
  CHECK(bench.ksweep({"merge", "results.db", "--db", "merged.db"}).status == 0);
  const std::vector<Record> after = bench.query(everything);
  REQUIRE(after.size() == before.size());
  for (std::size_t row = 0; row < before.size(); ++row) {
    for (const auto& [column, value] : before[row]) CHECK(after[row].at(column) == value);
  }
}

}  // namespace
}  // namespace ksweep::test
