// `ksweep export --format dump`, and `ksweep merge` of what it writes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "archive.hpp"
#include "store/database.hpp"
#include "store/dump_layout.hpp"
#include "store/profiles.hpp"
#include "store/schema.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

std::vector<Row> rows_of(const Connection& database, const std::string& sql) {
  std::vector<Row> rows;
  for (Statement statement = database.prepare(sql); statement.step();) {
    rows.push_back(statement.row());
  }
  return rows;
}

// Bit for bit, and with the same types.
void check_equal(const Session& a, const Session& b) {
  const Connection first = open_for_reading(a.database());
  const Connection second = open_for_reading(b.database());
  for (const std::string& table : dump::tables_of(first)) {
    CAPTURE(table);
    const std::vector<Row> rows = rows_of(first, "SELECT * FROM " + table);
    CHECK(!rows.empty());
    CHECK((rows == rows_of(second, "SELECT * FROM " + table)));
  }
}

// Leaves no table empty.
void fill(Archive& archive) {
  const std::string awkward = "'); DROP TABLE trial; --\t\r\n\\x41\x1b é ^ table end ";
  archive.add("a1", {timed(1.0 / 3), timed(2, awkward), failed(Status::crashed, "^")},
              {{"note", awkward}});
  archive.add("b1", {timed(1e-300, "-")});
  archive.add("c1", {});
  const Connection database = open_for_writing(archive.database());
  database.execute(
      "INSERT INTO timing_part (trial, number, round, sample, kind, part, ms) "
      "VALUES (1, 0, 0, 0, 'phase', 'copy', 0.25), (4, 0, 0, 0, 'phase', 'sum', 0.5);"
      "INSERT INTO launch (trial, number, swept, repeats) VALUES (1, 99, 1, 1)");
  store_profile(database, {.trial_id = archive.value("SELECT id FROM trial"),
                           .counters = {{0, "f", "cycles", 1e18, "cycle"}}});
}

std::string dump_of(const Session& session, Arguments options = {}) {
  options.insert(options.begin(), {"export", "--format", "dump"});
  const Finished finished = session.ksweep(options);
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return finished.out;
}

Finished load(const Session& session, const std::string& text) {
  session.write("given.txt", text);
  return session.ksweep({"merge", "given.txt"});
}

std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), replacement);
}

// With a checksum that fits.
std::string signed_again(const std::string& text) {
  const std::string body = text.substr(0, text.rfind("\nend "));
  dump::Checksum checksum;
  for (const std::string& line : split(body, '\n')) checksum.add(line);
  return body + "\nend " + checksum.digest() + "\n";
}

TEST_CASE("any cell reads back from a dump as it was") {
  std::mt19937_64 random(1);
  Row cells{Cell(), "", "-", "'", "\\", 5.0, 1e22, 5e-324, HUGE_VAL, INT64_MIN, INT64_MAX};
  for (int i = 0; i < 500; ++i) {
    const auto real = std::bit_cast<double>(random());
    cells.emplace_back(std::isnan(real) ? 0.0 : real);
    std::string text(random() % 12, ' ');
    for (char& byte : text) byte = static_cast<char>(random());
    cells.emplace_back(text);
  }
  for (const Cell& cell : cells) {
    const std::string text = dump::encode(cell);
    CAPTURE(text);
    CHECK((dump::decode(text) == cell));
    CHECK(std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; }));
  }
}

TEST_CASE("a dump loads as the database that it was made of") {
  Archive archive;
  fill(archive);
  REQUIRE(archive.ksweep({"export", "-o", "all.dump"}).status == 0);
  const std::string text = read_file(archive.path("all.dump"));
  const std::string from_windows = "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n") + "\r\n";
  for (const std::string& given : {text, from_windows, text.substr(0, text.size() - 1)}) {
    const Session copy;
    CHECK_THAT(load(copy, given).out, contains("added 4 trials and 3 campaigns"));
    CHECK_THAT(load(copy, given).out, contains("added 0 trials"));
    check_equal(archive, copy);
    CHECK(dump_of(copy) == text);
  }
}

TEST_CASE("a dump can hold only some campaigns or trials") {
  Archive archive;
  fill(archive);
  const Session copy;
  load(copy, dump_of(archive, {"b1"}));
  CHECK(copy.column("SELECT campaign_id FROM campaigns") == Arguments{"b1"});
  CHECK(copy.column("SELECT part FROM timing_parts") == Arguments{"sum"});
  CHECK(copy.number("SELECT count(*) FROM counter") == 0);
  load(copy, dump_of(archive, {"a1", "--variant", "v"}));
  CHECK(copy.number("SELECT count(*) FROM results") == 2);
  CHECK(copy.number("SELECT count(*) FROM counters") == 1);
  CHECK(archive.ksweep({"export", "--format", "dump", "--best"}).status == 2);
}

TEST_CASE("a damaged dump is refused, and changes nothing") {
  Archive archive;
  fill(archive);
  archive.write("good.dump", dump_of(archive));
  const std::string text = read_file(archive.path("good.dump"));
  const std::string format = "format " + std::to_string(migrations().size());
  std::vector<std::pair<std::string, std::string>> cases{
      {replaced(text, "0.25", "0.26"), "checksum"},
      {text + text, "follows its end"},
      {replaced(text, "\t0.25", ""), "cells instead of"},
      {replaced(text, format, "format 999"), "newer ksweep"},
      {replaced(text, format, "format -1"), "names no format"},
      {signed_again(replaced(text, "0.25", "(SELECT 1)")), "neither a number nor text"},
      {signed_again(replaced(text, "0.25", "-")), "NOT NULL"},
      {signed_again(replaced(text, "table launch", "table x; DROP TABLE trial")), "table launch"},
      {signed_again(replaced(text, "\n1\t99\t", "\n77\t99\t")), "belongs to no other"}};
  for (std::size_t size = 30; size < text.rfind("\nend "); size += 397) {
    cases.emplace_back(text.substr(0, size), "cut short");
  }
  const Session target;
  for (const auto& [given, words] : cases) {
    target.write("bad.dump", given);
    const Finished finished = target.ksweep({"merge", archive.path("good.dump"), "bad.dump"});
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains("bad.dump") && contains(words));
    CHECK_FALSE(std::filesystem::exists(target.database()));
  }
}

TEST_CASE("a dump of the first format still loads") {
  const Session session;
  CHECK(session.ksweep({"merge", build_directory() / "tests/format_1.dump"}).status == 0);
  CHECK(session.column("SELECT json_extract(params, '$.n') FROM best") == Arguments{"1000"});
  CHECK(session.number("SELECT count(*) FROM timings WHERE phase = 'run'") == 3);
  CHECK(session.number("PRAGMA user_version") == static_cast<double>(migrations().size()));
}

TEST_CASE("a dump of the second format still loads") {
  const Session session;
  CHECK(session.ksweep({"merge", build_directory() / "tests/format_2.dump"}).status == 0);
  CHECK(session.value("SELECT variant || ' ' || total_ms FROM best") == "tuned 0.197888");
  CHECK(session.number("SELECT count(*) FROM timings WHERE phase = 'run'") == 15);
}

TEST_CASE("the published measurements load, and can be queried and charted") {
  const Session session;
  REQUIRE(session.ksweep({"merge", build_directory() / "tests/h200.dump"}).status == 0);
  CHECK(session.number("SELECT count(*) FROM best WHERE experiment = 'headline'") == 21);
  CHECK(session.number("SELECT count(DISTINCT block_asked) FROM results WHERE experiment = "
                       "'gms-study' AND block_y > 1") >= 4);
  CHECK(session.ksweep({"report", "graphs=generated", "--output", "kinds.html"}).status == 0);
  CHECK_THAT(read_file(session.path("kinds.html")), contains("H200"));
}

TEST_CASE("an anonymous dump keeps the measurements, and nothing of the site") {
  Archive archive;
  archive.environment.emplace_back("USER=carol");
  archive.invocation.machine.host = "node7.secret.edu";
  archive.invocation.directory = "/home/alice/secret";
  archive.invocation.experiment_path = "/home/alice/secret plans/e.toml";
  archive.invocation.experiment_text = "a = '/secret/top secret/g.txt' # n / 2, edges/s, /home/k";
  archive.invocation.command = {"run",
                                "--db=/secret/r.db",
                                "-I/secret/include",
                                "~/secret/e.toml",
                                "graph=/data/top secret/g.txt",
                                "/data/the Jones' (old) secret/g.txt",
                                "cat /data/O'Brien/secret/g.txt",
                                "cat '/data/Jo's secret/g.txt'",
                                "//secret/g.txt"};
  archive.invocation.environment = {{"LOADEDMODULES", "secret/1.0"}};
  archive.add("a1", {with(timed(1), [](TrialRecord& trial) {
                trial.outcome.message = "alice@node7 and carol: /secret/g.txt: no rank on node8";
                trial.device.uuid = "GPU-secret";
                trial.plugin.path = "/opt/secret/k.so";
                trial.recipe = {{"path graph", "/secret/g.txt"}, {"host", "node8"}};
              })});
  archive.invocation.machine.host = "k";  // as the kernel is called
  archive.add("b1", {timed(2)});

  const std::string text = dump_of(archive, {"--anonymous"});
  for (const char* word : {"secret", "alice", "carol", "node7", "node8", "/home"}) {
    CHECK_THAT(dump_of(archive), contains(word));
    CHECK_THAT(text, !contains(word));
  }
  const Session copy;
  REQUIRE(load(copy, text).status == 0);
  const std::string times =
      "SELECT trial_id, kernel, params, throughput_unit, ms FROM results JOIN timings USING "
      "(trial_id)";
  CHECK(copy.query(times) == archive.query(times));
  CHECK(copy.number("SELECT count(DISTINCT host) FROM results WHERE host LIKE 'host-%'") == 2);
  CHECK(copy.value("SELECT experiment_text FROM provenance") == "a = 'g.txt' # n / 2, edges/s, k");
  CHECK(copy.value("SELECT json_extract(command, '$[1]') FROM provenance") == "--db=r.db");
  CHECK(archive.ksweep({"export", "--anonymous"}).status == 2);

  const Session apart;
  for (const char* id : {"a1", "b1"})
    REQUIRE(load(apart, dump_of(archive, {id, "--anonymous"})).status == 0);
  const std::string hosts = "SELECT host FROM results ORDER BY campaign_id";
  CHECK(apart.column(hosts) == copy.column(hosts));
}

TEST_CASE("what is no whole dump, or is a dump and no database, is named as such") {
  Archive archive;
  archive.add("a1", {timed(1)});
  archive.write("whole.dump", dump_of(archive));
  CHECK_THAT(archive.ksweep({"show", "--db", "whole.dump"}).err,
             contains("ksweep merge whole.dump"));
  CHECK(archive.ksweep({"merge", archive.write("empty.dump", "")}).status == 2);
  CHECK_THAT(archive.ksweep({"merge", archive.write("a.dump.gz", "\x1f\x8b")}).err,
             contains("unpack"));
}

}  // namespace
}  // namespace ksweep::test
