// Undeclared parameters, through the real ksweep: their types, their use, and which compete.
#include <filesystem>
#include <random>
#include <set>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

struct Echo : Session {
  // `echo` gives back {v} as the text of the output `got`.
  Finished sweep(const std::string& params, const Arguments& options = {},
                 const std::string& keys = "") const {
    return run("[measure]\nsamples = 1\nwarmup = 0\n[[sweep]]\nkernel = 'command'\n" + keys +
                   "\n[sweep.params]\ncommand = ['echo', 'ms 2 is <{v}>']\ntime = 'ms (\\S+)'\n"
                   "answers = ['got=is (.+)']\n" +
                   params,
               options);
  }

  Arguments received() const {
    return column(
        "SELECT json_type(params, '$.v') || json_extract(outputs, '$.got') FROM results ORDER BY "
        "1");
  }
};

TEST_CASE("a number is a number wherever it comes from, and other text stays as it is") {
  const auto [typed, received] = GENERATE(table<std::string, std::string>({
      {"8", "integer<8>"},
      {"-8", "integer<-8>"},
      {"2^20", "integer<1048576>"},
      {"1_000_000", "integer<1000000>"},
      {"1e6", "integer<1000000>"},
      {"0.25", "real<0.25>"},
      {"2.5e-3", "real<0.0025>"},
      {"true", "true<true>"},
      {"007", "text<007>"},
      {"1.10", "text<1.10>"},
      {"1.0", "text<1.0>"},
      {"2024_01_15", "text<2024_01_15>"},
      {"1234e5", "text<1234e5>"},
      {"12e45", "text<12e45>"},
      {"0x10", "text<0x10>"},
      {"inf", "text<inf>"},
      {"+1", "text<+1>"},
      {"99999999999999999999", "text<99999999999999999999>"},
  }));
  const Echo echo;
  INFO(typed);
  REQUIRE(echo.sweep("v = '" + typed + "'").status == 0);
  REQUIRE(echo.sweep("v = [7, 1.1]", {"--set", "v=" + typed}).status == 0);
  CHECK(echo.received() == Arguments{received, received});
  CHECK(echo.value("SELECT count(DISTINCT series_id) FROM results") == "1");
}

TEST_CASE_METHOD(Echo, "text of digits and signs reaches a program with its value") {
  std::mt19937 random(3);
  std::string list = "1";
  std::set<std::string> typed{"<1>"};
  while (typed.size() < 60) {
    std::string text;
    for (std::size_t length = 1 + random() % 4; text.size() < length;)
      text += "00179.-"[random() % 7];
    if (typed.insert("<" + text + ">").second) list += ", '" + text + "'";
  }
  REQUIRE(sweep("v = [" + list + "]").status == 0);
  const Arguments got = column("SELECT json_extract(outputs, '$.got') FROM results");
  CHECK(std::set(got.begin(), got.end()) == typed);
}

TEST_CASE_METHOD(Echo, "a literal is passed as it is, in a rerun too") {
  REQUIRE(sweep("v = '2^20'", {"--set-literal", "v=2^20"}).status == 0);
  REQUIRE(ksweep({"rerun", value("SELECT trial_id FROM results")}).status == 0);
  CHECK(received() == Arguments{"text<2^20>", "text<2^20>"});
}

TEST_CASE_METHOD(Echo, "a sweep from --set is restricted and resumed as one from the file is") {
  REQUIRE(sweep("v = [1, 2, 8, 1e1]", {}, "where = 'v >= 4'").status == 0);
  CHECK_THAT(sweep("v = 1", {"--set", "v=1,2,2^3,10,16", "--resume"}, "where = 'v >= 4'").err,
             contains("1 trial to run, 2 already done"));
}

TEST_CASE_METHOD(Echo, "where sees a parameter that has the name of a trial's own setting") {
  const std::string name = GENERATE("threads", "block_x", "kernel");
  INFO(name);
  CHECK_THAT(
      sweep("v = 1\n" + name + " = [3, 5000, 7000]", {"--dry-run"}, "where = '" + name + " > 4096'")
          .err,
      contains("2 trials would run"));
}

TEST_CASE("rows that hold a number as text go on matching") {
  const Echo echo;
  const std::string keys = GENERATE("", "tune = 'v'");
  // As the first release stored them.
  REQUIRE(echo.sweep("",
                     {"--set-literal", "v=2^10", "--set-literal", "v=8", "--set-literal", "v=1.10"},
                     keys)
              .status == 0);
  REQUIRE(echo.sweep("v = [1024, 8, 1.1]", {}, keys).status == 0);
  const auto count = [](const std::string& text, const std::string& part) {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++found;
    return found;
  };
  const std::string compared =
      echo.ksweep({"compare", "latest~1", "latest", "--format", "csv"}).out;
  INFO(compared);
  CHECK(count(compared, "\n") == 5);
  CHECK(count(compared, "only in") == 2);
  const std::string history = echo.ksweep({"history"}).out;
  INFO(history);
  CHECK(count(history, " v=") == 4);
}

TEST_CASE_METHOD(Echo, "a parameter that nothing uses is refused before anything runs") {
  const Finished run = sweep("v = 1", {"--set", "V=8"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, contains("nothing uses the parameter 'V'") && contains("did you mean 'v'?"));
  CHECK_THAT(sweep("v = 1\nw = 2").err, contains("experiment.toml:12: nothing uses"));
  CHECK_FALSE(std::filesystem::exists(database()));

  CHECK(sweep("v = [1, 9]\nmost = 4", {"--dry-run"}, "where = 'v < most'").status == 0);
  CHECK(sweep("v = [1, 9]\nlabel = ['a', 'b']", {"--dry-run"}, "zip = ['v', 'label']").status == 0);
  CHECK(sweep("v = 1\nw = 2\nenv = [['A=1'], ['A={w}']]", {"--dry-run"}).status == 0);
  CHECK_THAT(sweep("v = 1\n[[sweep]]\nkernel = 'command'\nparams = { command = ['echo', '{w}'] }",
                   {"--dry-run", "--set", "w=1,2"})
                 .err,
             contains("3 trials would run"));
}

TEST_CASE_METHOD(Echo, "tuned parameters compete, in a rerun too") {
  const std::string questions = "SELECT count(DISTINCT question_id) FROM results";
  REQUIRE(sweep("v = [1, 2, 3]", {}, "tune = ['v']").status == 0);
  REQUIRE(sweep("v = [4, 5]", {"--tune", "v"}).status == 0);
  REQUIRE(ksweep({"rerun", value("SELECT trial_id FROM results")}).status == 0);
  CHECK(value(questions) == "1");
  CHECK(received().size() == 6);
  REQUIRE(sweep("v = [1, 2]").status == 0);
  CHECK(value(questions) == "3");
  CHECK_THAT(sweep("v = 1", {"--tune", "vv"}).err, contains("tune names 'vv'"));
  CHECK_THAT(sweep("v = 1", {"--tune", "time"}).err, contains("time cannot be tuned"));
}

TEST_CASE_METHOD(Echo, "a program is a GPU's only if its sweep says so") {
  const std::string takes_block = "v = 1\nenv = ['B={block_x}']";
  CHECK_THAT(sweep(takes_block, {}, "block = 32").err, contains("variants = \"external_gpu\""));
  CHECK_THAT(sweep("v = 1", {"--dry-run"}, "variants = '*'").err,
             contains("1 trial would run") && !contains("external_gpu"));
}

TEST_CASE_METHOD(Echo, "a GPU's program gets its GPU and its block", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  REQUIRE(run("[measure]\nsamples = 1\n[[sweep]]\nkernel = 'command'\nvariants = 'external_gpu'\n"
              "devices = 'cuda:0'\nblock = [32, '16x4']\nexpect = { ok = 1 }\n[sweep.params]\n"
              "command = ['sh', '-c', 'test -n \"$CUDA_VISIBLE_DEVICES\" && echo {block_x} ms 1']\n"
              "time = '(\\S+) ms'\nanswers = ['ok=ms (1)']")
              .status == 0);
  CHECK(value("SELECT device || ' ' || block_x || 'x' || block_y FROM best") == "cuda:0 16x4");
}

}  // namespace
}  // namespace ksweep::test
