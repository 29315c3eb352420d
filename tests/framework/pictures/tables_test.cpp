// Tables at a terminal of 80 columns, and in Markdown and LaTeX.
#include <algorithm>
#include <random>

#include "invented.hpp"
#include "report/screen.hpp"
#include "report/table_layout.hpp"
#include "reports.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("tables keep to 80 columns and say what they leave out, but are whole in a pipe") {
  Session session;
  std::vector<InventedTrial> trials = charged_trials();
  std::ranges::copy(tuned_trials(), std::back_inserter(trials));
  trials.push_back(
      {.variant = "wrong", .outcome = {Status::wrong, std::string(150, 'x') + " the end"}});
  store_campaign(session.database(), trials, 1);
  const TextList command(30, "--a-long-flag");
  store_campaign(session.database(),
                 {{.variant = "peer", .ms = 5, .tuned = {{"command", command}}}}, 2);
  session.environment = {"COLUMNS=80"};
  const auto shown = [&](const Arguments& arguments) {
    const Finished finished = session.ksweep(arguments);
    INFO(finished.out << finished.err);
    CHECK(finished.status == 0);
    for (const std::string& line : split(finished.out, '\n')) CHECK(width_of(line) <= 80);
    return finished.out;
  };
  check_shows(shown({"show", "latest~1", "--top", "0"}),
              {"speed-up", "transfers", "the end", "a wider terminal", "unroll=4"});
  CHECK_THAT(shown({"compare", "latest", "latest~1", "--best"}),
             contains("peer -> tiled") && !contains("--a-long-flag"));
  for (const Arguments& arguments : std::vector<Arguments>{{"show", "--list"},
                                                           {"history"},
                                                           {"best"},
                                                           {"devices"},
                                                           {"compare", "latest~1", "latest"}}) {
    shown(arguments);
  }
  session.environment = {"COLUMNS=300"};
  CHECK_THAT(session.ksweep({"show", "latest~1"}).out,
             contains("samples  timer") && !contains("wider"));

  for (const Arguments& arguments : std::vector<Arguments>{
           {"show", "latest~1"}, {"show", "--list"}, {"best"}, {"compare", "latest~1", "latest"}}) {
    session.environment = {"COLUMNS=100000"};
    const std::string whole = session.ksweep(arguments).out;
    session.environment = {"COLUMNS="};
    CHECK(session.ksweep(arguments).out == whole);
    CHECK(!whole.starts_with(' '));
  }
}

TEST_CASE("a long command is broken before its options, and never inside quotes") {
  CHECK(wrap_command("ksweep run a.toml --set n=1 -q", 30) ==
        TextList{"ksweep run a.toml --set n=1 -q"});
  CHECK(wrap_command("ksweep run a.toml --set n=1 -q", 29) ==
        TextList{"ksweep run a.toml --set n=1 \\", "  -q"});
  CHECK(wrap_command(R"(run --tag 'a='\'' -b' --tag "c -d" -q)", 10) ==
        TextList{R"(run \)", R"(  --tag 'a='\'' -b' \)", R"(  --tag "c -d" \)", "  -q"});
}

TEST_CASE("a ranking's title leaves out empty values") {
  const Session session;
  store_campaign(
      session.database(),
      {{.question = {{"n", std::int64_t{5}}, {"env", TextList{}}, {"mode", std::string()}}}}, 1);
  CHECK_THAT(session.ksweep({"show"}).out,
             contains(" n=5\n") && !contains("env=") && !contains("mode="));
}

TEST_CASE("a column that is left out is named, even if its first cell is empty") {
  const std::string wide(30, '1');
  const TableText table{{"a", "b", "c"}, {{wide, wide, ""}, {wide, "2", wide}}, {"a", "b", "c"}};
  const TableFit fit{.optional = {"b", "c"}, .quotes_first_row = true};
  CHECK_THAT(join(fit_table(table, {30, 30, 30}, fit, 40).remarks, "\n"),
             contains("b " + wide) && contains("also shows: c"));
}

TEST_CASE("a trial keeps its place and speed-up in a table for a paper") {
  const Session session;
  store_campaign(session.database(), {{.variant = "fast", .ms = 1}, {.variant = "slow", .ms = 4}});
  const std::string trial = session.value("SELECT trial_id FROM results WHERE variant = 'fast'");
  CHECK_THAT(
      session.ksweep({"show", trial, "--format", "markdown", "--columns", "place,variant,speed-up"})
          .out,
      contains("| 1 | fast | 4.00x |"));
  CHECK_THAT(session.ksweep({"show", trial, "--baseline", "fast"}).out, contains("0.250x"));
  for (const Arguments& arguments : std::vector<Arguments>{{"show", "--columns", "energy"},
                                                           {"show", "--list", "--columns", "time"},
                                                           {"report", "--list", "--output", "-"}}) {
    const Finished refused = session.ksweep(arguments);
    CHECK((refused.status == 2 && refused.out.empty()));
  }
}

TEST_CASE("CSV guards formulas, and leaves numbers and handles as they are") {
  const Session session;
  store_campaign(session.database(), {{.variant = "any"}});
  CHECK(session
            .ksweep({"query", "--format", "csv",
                     "VALUES ('-5'), ('+1.5e3'), ('@a_b.c'), ('a=b'), ('''q'), ('=1'), ('''=1'), "
                     "(' =1'), ('-2+3'), ('-A1'), ('-inf'), ('@SUM(1)')"})
            .out ==
        "column1\n-5\n+1.5e3\n@a_b.c\na=b\n'q\n'=1\n''=1\n' =1\n'-2+3\n'-A1\n'-inf\n'@SUM(1)\n");
}

TEST_CASE(
    "a fitted table keeps to its room, and loses no letter of the columns that it must show") {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    TableText table{{"a", "b b", "c", "d", "note"}, {TextList(5)}, {"b b"}};
    std::vector<std::size_t> widths;
    for (std::size_t column = 0; column < 5; ++column) {
      std::string& cell = table.rows[0][column];
      for (std::size_t length = 1 + random() % (column == 1 ? 9 : 90); length-- > 0;)
        cell += random() % 6 == 0 ? " " : column == 0 ? "é" : std::to_string(column);
      widths.push_back(std::max(width_of(cell), table.headings[column].size()));
    }
    const std::size_t room = 30 + random() % 200;
    const TableLayout layout = fit_table(table, widths, {.optional = {"d"}, .note = "note"}, room);
    const TextList lines = lines_of_row(table.rows[0], table, layout);
    for (const std::string& line : lines) REQUIRE(width_of(line) <= room);
    for (const char byte : {'\xA9', '1', '2'})
      REQUIRE(std::ranges::count(join(lines, ""), byte) ==
              std::ranges::count(join(table.rows[0], ""), byte));
    REQUIRE((layout.widths[4] != 0) != (layout.note == 4));
  }
}

TEST_CASE("show gives its ranking as Markdown and as LaTeX, in which names stay text") {
  const Session session;
  const std::string name = R"([a_b]|\input{x}$&%#^~--<i>)";
  store_campaign(session.database(),
                 {{.variant = name, .outputs = {{"count", std::int64_t{7}}}, .samples = 1},
                  {.variant = "openmp", .threads = 8, .ms = 20, .samples = 1}});
  check_shows(
      session.ksweep({"show", "--format", "markdown"}).out,
      {"### blur, n = 4096\n\n| # | variant | device | block | threads | median | speed-up | with "
       "transfers |\n",
       R"(| 1 | \[a_b\]\|\\input{x}\$\&%#^\~--\<i\> | cuda:0 | 256 |  | 1.000 ms | 20.0x |)",
       "Answer: count=7. Speed-up is over openmp on cpu, 8 threads."});
  check_shows(session.ksweep({"show", "--format", "latex", "--columns", "variant,time"}).out,
              {"\\caption{blur, n = 4096. Run on Imaginary CPU and Imaginary GPU.",
               "\\begin{tabular}{lr}\n",
               R"({[}a\_b{]}\textbar{}\textbackslash{}input\{x\}\$\&\%\#\textasciicircum{})"
               R"(\textasciitilde{}-{}-\textless{}i\textgreater{} & 1.000 ms \\)",
               "\\end{tabular}\n}\n\\end{table}\n"});
  CHECK(session.ksweep({"query", "SELECT '50%' AS a_b, 2 AS n", "--format", "latex"}).out ==
        "\\begin{tabular}{lr}\n\\hline\na\\_b & n \\\\\n\\hline\n50\\% & 2 "
        "\\\\\n\\hline\n\\end{tabular}\n");
  const Finished typo = session.ksweep({"show", "--columns", "speedup"});
  CHECK((typo.status == 2 && typo.out.empty()));
  CHECK_THAT(typo.err, contains("did you mean 'speed-up'"));
}

}  // namespace
}  // namespace ksweep::test
