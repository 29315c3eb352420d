// `ksweep best`: who wins across campaigns, and the flags and the header that carry it back.
#include <fmt/core.h>

#include "archive.hpp"
#include "core/json.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

TrialRecord tuned(TrialRecord trial, Values speed) {
  speed.merge(values_from_json(trial.params_json));
  trial.params_json = to_json(speed);
  return trial;
}

TrialRecord tile(double ms, std::int64_t size, const std::string& code = "1") {
  TrialRecord trial = tuned(timed(ms), {{"TILE", size}});
  trial.code_hash = code;
  return trial;
}

struct Winners : Archive {
  std::string flags(Arguments options = {}) const {
    options.insert(options.begin(), {"best", "--format=flags"});
    return ksweep(options).out;
  }

  // Compiles the source beside the header of the winners, and runs it.
  Finished build_and_run(const std::string& source, const Arguments& options = {}) const {
    const Finished written = ksweep({"best", "--format=header", "--output", "tuned.hpp"});
    INFO(written.err);
    REQUIRE(written.status == 0);
    Arguments command{KSWEEP_CXX, "-std=c++17", "-Wall", "-Wextra", "-Wpedantic",       "-Werror",
                      "-I",       root(),       source,  "-o",      path("application")};
    command.insert(command.end(), options.begin(), options.end());
    const Finished built = Process(command).wait();
    INFO(built.err);
    REQUIRE(built.status == 0);
    return Process({path("application")}).wait();
  }
};

TEST_CASE_METHOD(Winners, "best has a winner for each problem and model, across campaigns") {
  add("a1", {timed(1, "v", 10), timed(3, "v", 2), on_cpu(timed(9, "v", 2))});
  add("b1",
      {timed(2, "w", 10), timed(2, "w", 2), disturbed(timed(0.1, "x", 2)),
       with(timed(0.1, "y", 2), [](auto& trial) { trial.outcome.status = Status::unverified; }),
       with(timed(0.1, "z", 2), [](auto& trial) { trial.outcome.message = "ranked apart: a"; })});
  CHECK(cells("variant", {"best"}) == Arguments{"v", "w", "v"});
  CHECK(cells("device_name", {"best"}) == Arguments{"A CPU", "Model A", "Model A"});
  CHECK(cells("block", {"best"}) == Arguments{"NULL", "256", "256"});
  CHECK(cells("params", {"best", "--set", "n=10"}) == Arguments{R"({"n":10})"});
  CHECK(cells("total_ms", {"best", "a1", "--device", "gpu"}) == Arguments{"3", "1"});
  CHECK_THAT(ksweep({"best"}).out, contains("n=10") && contains("1.000 ms"));
}

TEST_CASE_METHOD(Winners, "best goes by the latest run of each setting") {
  add("a1", {tile(1, 4), tile(2, 8), tile(3, 16)});
  CHECK(flags() == "-DTILE=4\n");
  add("b1", {tile(4, 4), disturbed(tile(9, 8))});
  CHECK(flags() == "-DTILE=8\n");
  add("c1", {with(tuned(failed(Status::wrong), {{"TILE", 8}}), [](auto& trial) {
        trial.code_hash = "1";
        trial.findings.timer = Timer::wall;
      })});
  CHECK(flags() == "-DTILE=16\n");
  add("d1", {tile(7, 32, "edited")});
  CHECK(flags() == "-DTILE=32\n");
  CHECK_THAT(ksweep({"best"}).err, contains("3 settings not measured since the code changed"));
  CHECK(flags({"a1"}) == "-DTILE=4\n");
}

TEST_CASE_METHOD(Winners, "best compares like with like") {
  const auto prepared = [](TrialRecord trial, std::size_t reuse) {
    trial.findings.preparation = {10, 10, 10};
    trial.reuse = reuse;
    return trial;
  };
  add("a1", {tile(2, 4), prepared(tile(1, 8), 100)});
  CHECK(flags() == "-DTILE=8\n");
  add("b1",
      {tile(3, 16), with(tile(0.1, 32), [](auto& trial) { trial.findings.timer = Timer::cupti; })});
  CHECK(flags() == "-DTILE=4\n");
  add("c1", {with(tile(9, 64), [](auto& trial) { trial.findings.cost = 3; })});
  CHECK(flags() == "-DTILE=64\n");
}

TEST_CASE_METHOD(Winners, "source files compete only if a campaign has ranked them together") {
  const auto of_file = [](double ms, const std::string& file) {
    TrialRecord trial = tuned(timed(ms), {{"file", file}});
    trial.recipe = {{"kernel", "k"}, {"path file", file}};
    trial.findings.notes = {{"flags", TextList{"-DFILE=" + file, "-DTYPE=unsigned int"}}};
    return trial;
  };
  add("a1", {of_file(1, "relu.cu")});
  add("b1", {of_file(3, "sum1.cu"), of_file(2, "sum2.cu")});
  CHECK(flags() ==
        "-DFILE=relu.cu '-DTYPE=unsigned int' # relu n=1 on Model A\n"
        "-DFILE=sum2.cu '-DTYPE=unsigned int' # sum1 n=1 on Model A\n");
}

TEST_CASE_METHOD(Winners, "flags say what they cannot carry") {
  TrialRecord trial = tuned(timed(1), {{"TILE", std::int64_t{8}}});
  trial.findings.notes = {{"flags", TextList{}}, {"function", std::string("sgemm<8>")}};
  add("a1", {trial});
  CHECK_THAT(ksweep({"best", "--format=flags"}).err, contains("template arguments of sgemm<8>"));
}

TEST_CASE_METHOD(Winners, "with no winner there are no flags and no header") {
  add("a1", {failed(Status::wrong)});
  write("tuned.hpp", "earlier");
  CHECK(ksweep({"best", "--format=header", "-o", "tuned.hpp"}).status == 2);
  CHECK(read_file(path("tuned.hpp")) == "earlier");
  CHECK(ksweep({"best", "--format=flags"}).status == 2);
  CHECK(ksweep({"best", "--format=json"}).out == "[]\n");
}

TEST_CASE_METHOD(Winners,
                 "the header picks by device and nearest size, and text stays text in it") {
  const std::string odd =
      "a\"b\\\n*/ ?\?/ \xc3\xa9"
      "1";
  const auto at = [&](std::int64_t n, std::int64_t size, const std::string& model) {
    TrialRecord trial =
        tuned(timed(1, odd, n),
              {{"TILE", size}, {"int", true}, {"a-b", odd}, {"a_b", 0.5}, {"count", 1}});
    trial.device.model = model;
    trial.findings.notes = {{"flags", TextList{fmt::format("-DWIDTH={}", 32 * size)}}};
    return trial;
  };
  add("a1", {at(100, 1, "A"), at(10000, 2, "A"), at(100, 3, "B"), on_cpu(at(5000, 4, ""))});
  const std::string source = write("main.cpp", R"(#include <cstdio>
#include "tuned.hpp"
static_assert(TILE == 9);
#undef TILE
using namespace ksweep_best::k;
static_assert(pick("A", 900).params.TILE == 1 && pick("A", 1100).params.TILE == 2);
static_assert(pick("A", 0).params.WIDTH == 32 && pick("A", 1e30).params.WIDTH == 64);
static_assert(pick("B", 10000).params.TILE == 3 && pick("B", 1).block_x == 256);
static_assert(pick("new GPU", 5000).params.TILE == 2 && pick("cpu", 100).params.TILE == 4);
static_assert(configs[0].params.int_ && configs[0].params.a_b_ == 0.5);
int main() {
  std::printf("%s|%s|", configs[0].variant, configs[0].params.a_b);
  dispatch(index_of("B", 7), [](auto i) { std::printf("%lld", configs[i.value].params.TILE); });
}
)");
  CHECK(build_and_run(source, {"-DTILE=9"}).out == odd + "|" + odd + "|3");
}

TEST_CASE_METHOD(Winners, "the example application is built with the winners of its campaign") {
  const std::string example = KSWEEP_EXAMPLE;
  const Finished campaign =
      ksweep({"run", example + "/transpose.toml", "--samples", "3", "--plugin-dir",
              build_directory() / "tests/plugins/application"});
  INFO(campaign.err);
  REQUIRE(campaign.status == 0);
  const Finished application = build_and_run(example + "/main.cpp");
  CHECK(application.status == 0);
  const std::string winner = value(
      "SELECT json_extract(params, '$.TILE') FROM best WHERE json_extract(params, '$.n') = 1024");
  CHECK(application.out == "n = 1000: TILE = " + winner + ", as tuned for n = 1024\n");
  CHECK(flags({"--set", "n=1024"}) == "-DTILE=" + winner + "\n");
}

}  // namespace
}  // namespace ksweep::test
