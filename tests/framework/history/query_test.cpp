// `ksweep query`: its sources of SQL, its aggregates, and the manual's worked queries.
#include "archive.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

// The code blocks of SQL, by the heading above each.
Record worked_queries() {
  Record queries;
  std::string heading;
  bool is_inside = false;
  for (const std::string& line : split(read_file(build_directory() / "tests/database.md"), '\n')) {
    if (line.starts_with("### ")) heading = line.substr(4);
    if (line.starts_with("```")) {
      is_inside = line == "```sql";
    } else if (is_inside) {
      queries[heading] += line + "\n";
    }
  }
  return queries;
}

TrialRecord on_gpu(double ms, const std::string& variant, Shape block, std::int64_t n = 1000) {
  TrialRecord trial = timed(ms, variant, n);
  trial.kernel = "pi";
  trial.launch = {.block = block, .registers = 32, .occupancy = 0.5};
  trial.findings.work = {static_cast<double>(n), "terms"};
  return trial;
}

void add_examples(Archive& archive) {
  archive.invocation.git_commit = "c0ffee1100";
  archive.add("a1", {on_gpu(0.5, "tuned", {256, 1, 1})}, {{"branch", "main"}});
  TrialRecord winner = on_gpu(1, "tuned", {256, 1, 1});
  winner.findings.phases = {{"upload", 3}};
  winner.findings.transfer_ms = 3;
  for (Sample& sample : winner.samples) sample.parts = {{"sum", 0.75}, {"finish", 0.25}};
  TrialRecord hot = on_gpu(4, "reduction", {256, 1, 1});
  hot.samples.back() = {.ms = 6, .round = 2, .clock_mhz = 900, .throttled = "thermal"};
  archive.invocation.git_commit = "decade2200";
  archive.add("b1",
              {winner, hot, on_gpu(2, "tuned", {16, 16, 1}), on_gpu(5, "tuned", {256, 1, 1}, 10000),
               on_gpu(80, "reduction", {256, 1, 1}, 10000), on_cpu(on_gpu(100, "scalar", {})),
               on_cpu(on_gpu(40, "scalar", {}), 4), failed(Status::wrong)},
              {{"branch", "fix"}});
}

TEST_CASE("each worked query of the manual gives the right rows") {
  Archive archive;
  add_examples(archive);
  const Record expected_lines{
      {"The winners of the latest campaign", "pi,1000,cuda:0,tuned,256x1x1,,1"},
      {"Speed-up of the GPU over the CPU", "tuned,1,40,40,10"},
      {"One variant against another, over all inputs", "Model A,2,8"},
      {"Tail latency", "reduction,256,15,4,5.72,6"},
      {"The parts of a run", "tuned,sum,0.75,75"}};
  const Record queries = worked_queries();
  CHECK(queries.size() == expected_lines.size());
  for (const auto& [heading, sql] : queries) {
    const Finished finished =
        archive.ksweep({"query", "--format", "csv", "--file", archive.write("q.sql", sql)});
    CAPTURE(heading, finished.err);
    CHECK_THAT(finished.out, contains(expected_lines.at(heading) + "\n"));
  }
}

TEST_CASE("median, percentile and geomean skip NULL, slide over windows and refuse nonsense") {
  Archive archive;
  archive.add("a1", {});
  const auto select = [](const std::string& expression) -> Arguments {
    return {"query",
            "WITH t(i, x) AS (VALUES (1, 8), (2, NULL), (3, 1), (4, 2), (5, 4.0)) SELECT " +
                expression + " AS y FROM t"};
  };
  for (const auto& [expression, values] :
       Record{{"median(x)", "3"},
              {"percentile(x, 0)", "1"},
              {"percentile(x, 25)", "1.75"},
              {"percentile(x, 100)", "8"},
              {"round(geomean(x * x), 9)", "8"},
              {"geomean(x - 1)", "0"},
              {"median(NULL)", "NULL"},
              {"geomean(x) FILTER (WHERE 0)", "NULL"},
              {"median(x) OVER (ORDER BY i ROWS 1 PRECEDING)", "8 8 1 1.5 3"}}) {
    CAPTURE(expression);
    CHECK(join(archive.cells("y", select(expression)), " ") == values);
  }
  for (const auto& [expression, message] : Record{{"median('a')", "median takes numbers"},
                                                  {"percentile(x, 101)", "from 0 to 100"},
                                                  {"percentile(x, i)", "one number"},
                                                  {"geomean(-x)", "no negative"}}) {
    const Finished refused = archive.ksweep(select(expression));
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(message));
  }
}

TEST_CASE("SQL comes from a file or standard input, with values for its parameters") {
  Archive archive;
  archive.add("a1", {timed(1, "it's")});
  archive.write(
      "q.sql", "\xEF\xBB\xBF-- a comment\r\nSELECT :n + 1 AS y FROM results WHERE variant = :v;\n");
  CHECK(archive.cells("y", {"query", "q.sql", "--set", "n=2", "--set", "v=it's"}) ==
        Arguments{"3"});
  for (const auto& [text, bound] : std::map<std::string, std::string>{{"1e6", "1000000"},
                                                                      {"2^20", "1048576"},
                                                                      {"1_000", "1000"},
                                                                      {"2.5e-1", "0.25"},
                                                                      {"1.10", "'1.10'"},
                                                                      {"007", "'007'"},
                                                                      {"123456e1", "'123456e1'"}}) {
    CHECK(archive.cells("y", {"query", "SELECT quote(:n) AS y", "--set", "n=" + text}) ==
          Arguments{bound});
  }
  CHECK_THAT(archive.ksweep({"query", "-f", "q.sql", "--set", "n=2"}).err,
             contains("add --set v="));
  CHECK_THAT(archive.ksweep({"query", "SELECT 1", "--set", "n=2"}).err, contains("has no :n"));
  CHECK_THAT(archive.ksweep({"query", "-f", "none.sql"}).err, contains("cannot read none.sql"));
  CHECK_THAT(archive.ksweep({"query", "-f", "results.db"}).err, contains("is not a query"));
  CHECK_THAT(archive.ksweep({"query", "-f", archive.write("w.sql", "DELETE FROM trial")}).err,
             contains("may only read"));
  for (const std::string operand : {"", "-"}) {
    Process shell({"sh", "-c", "echo 'SELECT 6 * 7' | \"$0\" query --db results.db " + operand,
                   program("ksweep")},
                  archive.root());
    CHECK_THAT(shell.wait().out, contains("42"));
  }
}

}  // namespace
}  // namespace ksweep::test
