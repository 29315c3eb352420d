// Experiment files and the command line, good and bad.
#include <filesystem>

#include "bench.hpp"

namespace ksweep::test {
namespace {

// The values of one parameter over the trials that would run.
std::string planned(const Bench& bench, const std::string& experiment, const std::string& name,
                    Arguments options = {}) {
  options.emplace_back("--dry-run");
  const Finished run = bench.run(experiment, options);
  INFO(run.err);
  REQUIRE(run.status == 0);
  std::string values;
  std::istringstream words(run.out);
  for (std::string word; words >> word;) {
    if (word.starts_with(name + "="))
      values += (values.empty() ? "" : " ") + word.substr(name.size() + 1);
  }
  return values;
}

TEST_CASE("lists, ranges, zip and where give the trials that they say") {
  const Bench bench;
  const auto values = [&](const std::string& lines, const std::string& name = "size") {
    return planned(bench, probe("variants = 'right'\n" + lines), name);
  };
  CHECK(values("params = { size = [1e3, '2^4', '1_0', 7] }") == "1000 16 10 7");
  CHECK(values("params = { size = { from = 2, to = 8, step = 3 } }") == "2 5 8");
  CHECK(values("params = { size = { from = 3, to = 1, step = -1 } }") == "3 2 1");
  CHECK(values("params = { size = [1, { from = 1e3, to = '2^20', times = 100 }] }") ==
        "1 1000 100000");
  CHECK(values("params = { ms = { from = 0.1, to = 0.3, step = 0.1 } }", "ms") == "0.1 0.2 0.3");
  CHECK(values("params = { size = [1, 2, 1], item = [5, 6] }") == "1 1 2 2");
  CHECK(values("params = { size = [1, 2], item = [5, 6] }\nzip = [['size', 'item']]", "item") ==
        "5 6");
  CHECK(values("params = { size = { from = 1, to = 9 } }\nwhere = 'size % 4 = 0 -- why'") == "4 8");
  // An axis that does not apply makes no duplicates, and a condition on it removes nothing.
  CHECK(values("block = [32, 64]\nparams = { loud = [true, false] }\nwhere = 'block_x < 8'") ==
        "10");
  CHECK_FALSE(std::filesystem::exists(bench.database()));
}

TEST_CASE("a chain of comparisons holds if each of its links does") {
  const auto [condition, sizes] = GENERATE(table<std::string, std::string>({
      {"4 <= size * 2 <= 8", "2 3 4"},
      {"7 > size >= 5 > 1", "5 6"},
      {"NOT 2 < size < 9", "1 2 9"},
      {"2<size<5 or(7<size<9)", "3 4 8"},
      {"size % 2 == size % 3 == 1", "1 7"},
      {"1 < size != 3 < 5 -- 1 < 2 < 3", "2 4 5 6 7 8 9"},
      {"2 < min(size, 9 - size) <= 4 /* < */", "3 4 5 6"},
      {"0 < CASE WHEN 2 < size < 6 THEN size ELSE 0 END < 5", "3 4"},
      {"size << 1 < 6", "1 2"},
      {"size BETWEEN 2 AND 5 AND size > 3", "4 5"},
      {"(size < 3) = (size < 7)", "1 2 7 8 9"},
      {"size = length('1 < 2 < 3')", "9"},
  }));
  INFO(condition);
  CHECK(planned(Bench(),
                probe("variants = 'right'\nparams = { size = { from = 1, to = 9 } }\nwhere = \"" +
                      condition + "\""),
                "size") == sizes);
}

TEST_CASE("a comma between thousands is not taken for a list") {
  const Bench bench;
  const auto set = [&](const std::string& list) {
    return bench.run(probe("variants = 'right'"), {"--dry-run", "--set", "size=" + list});
  };
  for (const char* list : {"1,000", "2,500,000", "16,1,024"}) {
    CHECK_THAT(set(list).err, contains("a comma separates values"));
    CHECK(set(list).status == 2);
  }
  for (const char* list : {"32,128,256", "001,002", "1,1000"}) CHECK(set(list).status == 0);
}

TEST_CASE("the command line narrows or overrides a file") {
  const Bench bench;
  const std::string file = probe(
      "variants = 'right'\nparams = { size = [1, 2], item = [5, 6] }\nzip = [['size', 'item']]\n"
      "[[sweep]]\nkernel = 'probe'\nvariants = 'serial'\nparams = { size = 3 }\n"
      "[[sweep]]\nkernel = 'bowl'");
  CHECK(planned(bench, file, "size") == "1 2 3");
  CHECK(planned(bench, file, "size", {"--variant", "serial"}) == "3");
  CHECK(planned(bench, file, "size", {"--variant", "prints", "--threads", "1"}) == "1 2 3");
  CHECK(planned(bench, file, "size", {"--kernel", "bowl"}).empty());
  CHECK(planned(bench, file, "item", {"--variant", "right", "--set", "size=2"}) == "6");
  CHECK(planned(bench, file, "size", {"--variant", "serial", "--set", "size=1e2,7"}) == "100 7");
  CHECK(planned(bench, file, "size", {"--variant", "right", "--threads", "1,2"}) == "1 1 2 2");
}

TEST_CASE("a value on the command line may hold commas") {
  const Bench bench;
  bench.write("a,b.csv", "from,to\n\"Snow, Jon\",Arya\nArya,\"x,,\"\nArya,Bran\n");
  const Finished run = bench.run(sweep("kernel = 'bfs'\ndevices = 'cpu'"),
                                 {"--set", "graph=a,b.csv", "--set-literal", "source=Snow, Jon",
                                  "--set", "source=Arya,Bran", "--set-literal", "source=x,,"});
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(bench.column("SELECT json_extract(outputs, '$.source_name') FROM results ORDER BY 1") ==
        Texts{"Arya", "Bran", "Snow, Jon", "x,,"});
}

TEST_CASE("a stray comma in --set is refused, and an empty value can still be asked for") {
  const Bench bench;
  const std::string file =
      sweep("kernel = 'bfs'\ndevices = 'cpu'\nparams = { graph = 'grid:3x3' }");
  for (const char* setting : {"source=1,", "source=,1", "source=1, ,1"}) {
    const Finished run = bench.run(file, {"--set", setting});
    CHECK(run.status == 2);
    CHECK_THAT(run.err, contains("a comma too many") && contains("add --set source= for it"));
  }
  CHECK_THAT(bench.run(file, {"--dry-run", "--set", "source=1", "--set", "source="}).err,
             contains("2 trials would run"));
  CHECK_THAT(bench.run(file, {"--dry-run", "--set-literal", "source=1,"}).err,
             contains("1 trial would run"));
}

TEST_CASE("an override that changes the answer sets expect aside") {
  const Bench bench;
  const std::string file = probe("variants = 'right'\nexpect = { sum = 10 }");
  CHECK_THAT(bench.run(file, {"--set", "size=4"}).err, contains("`expect` at line 10 is not used"));
  bench.run(file, {"--set", "item=4", "--set", "size=10"});
  CHECK(bench.column("SELECT verified_by FROM results ORDER BY started_at") ==
        Texts{"reference", "expect"});
  CHECK(bench.run(file, {"--kernel", "bowl", "--variant", "model"}).status == 0);
}

TEST_CASE("paths are relative to the file, and a problem follows a file's content") {
  const Bench bench;
  bench.write("sub/e.toml",
              probe("variants = 'right'\nparams = { file = ['a.txt', 'b.txt', 'c.txt'] }"));
  for (const char* name : {"sub/a.txt", "sub/b.txt"}) bench.write(name, "same");
  bench.write("sub/c.txt", "other");
  REQUIRE(bench.ksweep({"run", "sub/e.toml"}).status == 0);
  CHECK(bench.value("SELECT count(*) || ' ' || count(DISTINCT problem_id) FROM results") == "3 2");
  CHECK(bench.ksweep({"run", "sub/e.toml", "--set", "file=sub/a.txt"}).status == 0);
}

TEST_CASE("a file reads the same however it was saved") {
  const Bench bench;
  const std::string plain = probe("variants = 'right'\nparams = { size = [1,\n 2] }");
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char byte : plain) {
    crlf += byte == '\n' ? "\r\n" : std::string(1, byte);
    utf16 += {byte, '\0'};
  }
  for (const std::string& saved :
       {crlf, "\xEF\xBB\xBF" + crlf, utf16, plain.substr(0, plain.size() - 1)}) {
    CHECK(planned(bench, saved, "size") == "1 2");
  }
}

TEST_CASE("a bad experiment is refused before anything runs, with its line and the remedy") {
  std::string nested_chains = "size";
  for (int depth = 0; depth < 40; ++depth) nested_chains.insert(0, "0 < (").append(") < 9");
  const std::string million = "{ from = 1, to = 1001 }";
  const std::vector<std::pair<std::string, std::string>> faults{
      {probe("varients = 'right'"),
       ":9: unknown key 'varients' in [[sweep]]; did you mean 'variants'?"},
      {probe("variants = [\n'right',\n'rihgt']"),
       ":11: probe has no variant 'rihgt'; did you mean 'right'?"},
      {sweep("kernel = 'prob'"), ":6: unknown kernel 'prob'; did you mean 'probe'?"},
      {sweep("variants = 'right'"), ":5: the sweep names no kernel"},
      {probe("params = { sise = 1 }"), ":9: probe has no parameter 'sise'; did you mean 'size'?"},
      {probe("params = { size = 'ten' }"), ":9: size must be a whole number"},
      {probe("params = { size = 1.5 }"), ":9: size must be a whole number"},
      {probe("params = { size = '2^63' }"), ":9: size must be a whole number"},
      {probe("params = { size = -1 }"), ":9: size must be from 0 to 1000000000000, not -1"},
      {probe("params = { ms = nan }"), ":9: ms must be a finite number"},
      {probe("params = { loud = 1 }"), ":9: loud must be true or false"},
      {probe("params = { opening = 'work' }"), ":9: unknown opening 'work'; did you mean 'works'?"},
      {probe("params = { size = 13 }"), ":9: probe: 13 is unlucky"},
      {probe("params = { file = 'experimnt.toml' }"), "did you mean 'experiment.toml'?"},
      {probe("params = { size = [] }"), ":9: size is an empty list"},
      {probe("params = { size = { from = 5, to = 1 } }"),
       ":9: the range of size never gets from 5 to 1"},
      {probe("params = { size = { from = 1, to = 5, times = 1 } }"), ":9: the range of size never"},
      {probe("params = { size = { from = 1, to = 1e18 } }"), ":9: size has too many values"},
      {probe("params = { size = " + million + ", item = " + million + " }"),
       ":5: the matrix has at least"},
      {probe("params = { size = [1, 2], item = [1] }\nzip = [['size', 'item']]"),
       ":10: zip needs axes of one"},
      {probe("params = { size = 1 }\nzip = [['size', 'sizes']]"), ":10: zip names 'sizes'"},
      {probe("where = 'sise > 1'"), ":9: where: there is no parameter sise; did you mean 'size'?"},
      {probe("where = 'size >'"), ":9: where: near"},
      {probe("where = '1); DROP TABLE x; --'"), ":9: where: it must be one expression"},
      {probe("where = '(WITH r AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT count(*) FROM r)'"),
       ":9: where: ')' is missing"},
      {probe("where = 'size = 0'"), ":9: `where` rejects every trial"},
      {probe("where = '" + nested_chains + "'"), ":9: where: it nests too deeply"},
      {sweep("kernel = 'command'\nparams = { command = ['echo', '{x}'], x = [1, -inf] }"),
       ":7: x cannot be -inf"},
      {probe("block = '16x0'"), ":9: block must be a shape"},
      {probe("expect = { summ = 1 }"), ":9: probe has no output 'summ'; did you mean 'sum'?"},
      {probe("ranks = 0"), ":9: ranks must be from 1 to 4096"},
      {sweep("kernel = 'probe'\ndevices = 'cuda:0+gpu'"),
       ":7: unknown device 'cuda:0+gpu'; name each GPU"},
      {sweep("kernel = 'probe'\ndevices = 'gpus'"),
       ":7: unknown device 'gpus'; did you mean 'gpu'?"},
      {sweep("kernel = 'probe'\nthreads = 0"), ":7: threads must be from 1"},
      {probe("", "timeout = 10"), ":4: timeout must be a time with a unit"},
      {probe("", "precision = 5"), ":4: precision must be a fraction"},
      {probe("", "sample = 5"), ":4: unknown key 'sample' in [measure]; did you mean 'samples'?"},
      {probe("params = {"), ":9: not valid TOML"},
      {"", ":1: the experiment is empty"},
      {probe("# " + std::string(1 << 20, 'x')), ": an experiment is at most 1 MiB"},
  };
  const Bench bench;
  for (const auto& [experiment, words] : faults) {
    const Finished run = bench.run(experiment);
    CHECK_THAT(run.err, contains("ksweep: experiment.toml") && contains(words));
    CHECK(run.status == 2);
  }
  CHECK(bench.logged("open").empty());
  CHECK_FALSE(std::filesystem::exists(bench.database()));
}

TEST_CASE("bad usage exits with 2 and says what to do") {
  const std::vector<std::pair<Arguments, std::string>> faults{
      {{}, "Usage:"},
      {{"rnu"}, "did you mean 'run'?"},
      {{"run"}, "name an experiment file or a kernel"},
      {{"run", "absent.toml"}, "absent.toml: cannot read the experiment"},
      {{"run", "a.toml", "b.toml"}, "one argument too many"},
      {{"run", "--kernal", "pi"}, "did you mean '--kernel'?"},
      {{"run", "--kernel", "pi", "--set", "n"}, "NAME=VALUE"},
      {{"run", "--kernel", "pi", "--set", "m=1"}, "pi has no parameter 'm'"},
      {{"run", "--kernel", "pi", "--samples", "0"}, "samples must be"},
      {{"run", "--kernel", "pi", "--shard", "4/4"}, "I from 0 to N-1"},
      {{"run", "--kernel", "pi", "--plugin-dir", "absent"}, "there is no folder 'absent'"},
      {{"list", "pie"}, "did you mean 'pi'?"},
      {{"query", "SELECT 1"}, "there are no results at"},
  };
  const Bench bench;
  for (const auto& [arguments, words] : faults) {
    const Finished run = bench.ksweep(arguments);
    CHECK_THAT(run.err, contains(words));
    CHECK(run.status == 2);
    CHECK(run.out.empty());
  }
}

TEST_CASE("with no GPU, asking for one is an error and all runs the rest") {
  Bench bench;
  bench.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
  const Finished asked = bench.ksweep({"run", "--kernel", "pi", "--device", "gpu"});
  CHECK(asked.status == 2);
  CHECK_THAT(asked.err, contains("no NVIDIA driver") || contains("built without CUDA") ||
                            contains("CUDA_VISIBLE_DEVICES") || contains("driver is too old"));
  const Finished all = bench.run(sweep("kernel = 'pi'\nthreads = 1\nparams = { n = 7 }"));
  CHECK(all.status == 0);
  CHECK_THAT(all.err, contains("are left out"));
  CHECK(bench.column("SELECT DISTINCT device FROM results") == Texts{"cpu"});
}

TEST_CASE("help has examples, and the version names the build") {
  const Bench bench;
  for (const Arguments& words : {Arguments{"--help"}, {"run", "--help"}, {"help", "query"}}) {
    const Finished help = bench.ksweep(words);
    CHECK(help.status == 0);
    CHECK_THAT(help.out, contains("Examples:\n  ksweep "));
  }
  CHECK_THAT(bench.ksweep({"--version"}).out, contains("ksweep 0.") && contains("CUDA"));
}

}  // namespace
}  // namespace ksweep::test
