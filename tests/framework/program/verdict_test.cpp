// No faulty kernel is ranked and no right one is refused, on the CPU and on a GPU.
#include "bench.hpp"

namespace ksweep::test {
namespace {

struct VerdictBench : Bench {
  std::string device;

  explicit VerdictBench(std::string device) : device(std::move(device)) {
    environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("verdicts")};
  }

  bool is_on_gpu() const { return device != "cpu"; }

  Finished run_kernel(const std::string& kernel, const std::string& variants = "*",
                      const std::string& params = "", const std::string& more = "") const {
    const std::string suffix = is_on_gpu() && variants != "*" ? "_gpu" : "";
    return run(sweep("kernel = '" + kernel + "'\ndevices = '" + device + "'\nvariants = '" +
                         variants + suffix + "'\nparams = { " + params + " }\n" + more,
                     "samples = 9"));
  }

  // Of the latest campaign.
  Record row(const std::string& variant) const {
    return query("SELECT * FROM results WHERE variant = '" + variant + (is_on_gpu() ? "_gpu" : "") +
                 "' ORDER BY started_at DESC")
        .at(0);
  }
  std::string verdict(const std::string& variant) const {
    const Record trial = row(variant);
    return trial.at("status") + (trial.at("message") == "NULL" ? "" : ": " + trial.at("message"));
  }
};

// A test case for the CPU, and one for a GPU.
#define ON_EACH_DEVICE(function, title)                              \
  void function(const VerdictBench& bench);                          \
  TEST_CASE(title ", on the CPU") { function(VerdictBench("cpu")); } \
  TEST_CASE(title ", on a GPU", "[gpu]") {                           \
    SKIP_UNLESS(has_gpu(), "no GPU");                                \
    function(VerdictBench("cuda:0"));                                \
  }                                                                  \
  void function(const VerdictBench& bench)

constexpr const char* every_check = R"(["inputs","guards","answer","fresh","can_fail"])";

ON_EACH_DEVICE(strays, "a run that strays, keeps its answer or lapses once is wrong") {
  const bool is_seeded = GENERATE(true, false);
  CHECK(bench.run_kernel("map", "*", is_seeded ? "" : "seeded = false").status == 1);
  CHECK(bench.verdict("writes_after") ==
        "wrong: wrote past the end of output1, which has 1003 elements, at output1[1005]");
  CHECK(bench.verdict("writes_before") ==
        "wrong: wrote before the start of output1, at output1[-3]");
  CHECK_THAT(bench.verdict("changes_input"),
             contains(bench.is_on_gpu() ? "wrong: changed the input input1[7]"
                                        : "wrong: changed the input input1"));
  CHECK_THAT(bench.verdict("changes_host_input"), contains("wrong: changed the input input1"));
  CHECK(bench.verdict("changes_input_and_fails") == "error: gave up");
  CHECK_THAT(
      bench.verdict("skips_tail"),
      contains("wrong: 3 of 1003 elements are wrong: output1[1000], the worst, is unwritten"));
  CHECK_THAT(bench.verdict("makes_infinity"), contains("output1[7] is inf instead of"));
  CHECK_THAT(bench.verdict("wrong_in_run_9"), contains("wrong: in run 8: 1 of 1003"));
  for (const char* variant : {"keeps", "keeps_in_problem"}) {
    CHECK_THAT(bench.verdict(variant),
               contains("wrong: on fresh input") && contains("keeps something"));
  }
  CHECK_THAT(
      bench.verdict("keeps_for_ever"),
      contains(is_seeded ? "wrong: on fresh input: " : "unverified: its answer stays the same"));

  for (const char* variant : {"fused", "prepares", "uses_member", "crashes_unprepared"}) {
    INFO(variant);
    CHECK(bench.verdict(variant) == "ok");
    CHECK(bench.row(variant).at("checks") == every_check);
  }
  CHECK(bench.row("fused").at("checked_runs") == "10");
}

ON_EACH_DEVICE(explains, "a mismatch names its worst element and a tolerance that passes") {
  bench.run_kernel("map", "is_inexact");
  CHECK_THAT(bench.verdict("is_inexact"),
             contains("1003 of 1003 elements are wrong: output1[5], the worst, is ") &&
                 contains("rtol 1e-05 atol 0.004"));
  CHECK(std::abs(std::stod(bench.row("is_inexact").at("max_error")) - 0.002) < 1e-6);
  bench.run_kernel("map", "fused");
  const double rounding = std::stod(bench.row("fused").at("max_error"));
  CHECK((rounding > 0 && rounding < 1e-6));
}

ON_EACH_DEVICE(tolerates, "signed sums pass in another order, but not with a term dropped") {
  const std::string kernel = GENERATE("float_sums", "half_sums", "bfloat_sums");
  // The 16-bit types come with CUDA.
  if (kernel != "float_sums" && bench.ksweep({"list", kernel}).status != 0) return;
  bench.run_kernel(kernel);
  CHECK(bench.verdict("backwards") == "ok");
  CHECK_THAT(bench.verdict("drops_term"), contains("wrong: "));
}

ON_EACH_DEVICE(orders, "an output can be declared right in any order") {
  bench.run_kernel("shuffle");
  CHECK(bench.row("reverses").at("checks") == every_check);
  CHECK(bench.verdict("reverses") == "ok");
  CHECK_THAT(bench.verdict("miscopies"), contains("wrong once sorted"));
  bench.run_kernel("shuffle", "reverses", "any_order = false");
  CHECK_THAT(bench.verdict("reverses"), contains("wrong: ") && contains("declare it any_order"));
}

ON_EACH_DEVICE(cannot_fail, "a check that cannot fail verifies nothing") {
  bench.run_kernel("clamp");
  CHECK(bench.verdict("clamps") == "ok");
  CHECK_THAT(bench.verdict("idles"),
             contains("unverified: the outputs hold the right answer before"));
  bench.run_kernel("tiny");
  CHECK_THAT(bench.verdict("writes_zeros"), contains("unverified: zeros would pass"));
  for (const auto& [judge, words] :
       std::map<std::string, std::string>{{"empty_check", "passes when nothing has run"},
                                          {"loose_check", "passes zeros"},
                                          {"deaf_reference", "the same for any input"}}) {
    bench.run_kernel("copy", "writes_zeros", "judge = '" + judge + "'");
    CHECK_THAT(bench.verdict("writes_zeros"), contains("unverified: ") && contains(words));
  }
  CHECK(bench.column("SELECT kernel FROM best") == Texts{"clamp"});
}

ON_EACH_DEVICE(rough_checks,
               "a check that passes NaN, or crashes on a wrong answer, still serves") {
  bench.run_kernel("copy", "*", "judge = 'nan_blind_check'");
  CHECK(bench.verdict("copies") == "ok");
  CHECK(bench.verdict("skips_real") ==
        "wrong: 1 of 1003 elements are unwritten, first output1[1002]");
  bench.run_kernel("head");
  CHECK(bench.verdict("copies_head") == "ok");
  bench.run_kernel("copy", "copies", "judge = 'crashing_check'");
  CHECK(bench.verdict("copies") == "ok");
  CHECK(bench.row("copies").at("checks") == R"(["inputs","guards","check","fresh"])");
}

ON_EACH_DEVICE(unjudged, "with no reference, an unwritten or NaN output is still wrong") {
  CHECK(bench.run_kernel("copy").status == 1);
  CHECK(bench.verdict("copies") == "unverified");
  CHECK(bench.row("copies").at("checks") == R"(["inputs","guards","written"])");
  CHECK_THAT(bench.verdict("skips_real"), contains("wrong: 1 of 1003 elements are unwritten"));
  CHECK_THAT(bench.verdict("skips_integer"), contains("wrong: ") && contains("output2[1002]"));
  CHECK(bench.verdict("makes_nan") == "wrong: 1 of 1003 elements of output1 are NaN");
}

ON_EACH_DEVICE(references, "a reference that crashes or varies is blamed by name") {
  bench.run_kernel("copy", "*", "judge = 'reference'");
  CHECK(bench.verdict("copies") == "ok");
  CHECK_THAT(bench.verdict("writes_zeros"), contains("wrong: 1003 of 1003"));
  for (const auto& [judge, words] : std::map<std::string, std::string>{
           {"crashing_reference", "signal 11"}, {"varying_reference", "varies between runs"}}) {
    const Finished run = bench.run_kernel("copy", "*", "judge = '" + judge + "'");
    for (const char* variant : {"copies", "writes_zeros"}) {
      CHECK_THAT(bench.verdict(variant),
                 contains("error: the reference plain is at fault: ") && contains(words));
    }
    CHECK(run.err.find(words) == run.err.rfind(words));
  }
}

ON_EACH_DEVICE(counts,
               "a lazy reference sees untouched input, and a constant fails on fresh input") {
  bench.run_kernel("count");
  CHECK_THAT(bench.verdict("clears_input"), contains("wrong: changed the input"));
  CHECK(bench.verdict("counts") == "ok");
  CHECK_THAT(bench.verdict("knows_count"), contains("wrong: on fresh input: count is"));
  const std::string count = bench.value("SELECT json_extract(outputs, '$.count') FROM best");
  bench.run_kernel("count", "knows_count", "", "expect = { count = " + count + " }");
  CHECK_THAT(bench.verdict("knows_count"), contains("wrong: on fresh input: count is"));
}

ON_EACH_DEVICE(formula, "altered input that a problem is not defined for is held against nobody") {
  bench.run_kernel("formula");
  CHECK(bench.verdict("follows_input") == "ok");
  CHECK_THAT(bench.verdict("knows_formula"), contains("unverified: neither its answer nor"));
  CHECK(bench.row("follows_input").at("checks") == R"(["inputs","guards","answer","can_fail"])");
}

ON_EACH_DEVICE(global_state, "a problem that cannot be built twice does without fresh input") {
  bench.run_kernel("global");
  CHECK(bench.verdict("reads_array") == "ok");
  CHECK(bench.verdict("reads_global") == "ok");
  CHECK(bench.row("reads_global").at("checks") == R"(["inputs","guards","answer","can_fail"])");
}

TEST_CASE("a single run leaves the fresh input out, and says so") {
  const VerdictBench bench("cpu");
  bench.ksweep({"run", "--kernel", "map", "--variant", "fused", "--warmup", "0", "--samples", "1"});
  CHECK(bench.value("SELECT status || checks || checked_runs FROM results") ==
        R"(ok["inputs","guards","answer","can_fail"]1)");
  bench.ksweep({"run", "--kernel", "map", "--variant", "keeps,crashes_unprepared", "--warmup", "0",
                "--samples", "2"});
  CHECK_THAT(bench.verdict("keeps"), contains("wrong: on fresh input"));
  CHECK(bench.row("crashes_unprepared").at("checks") == every_check);
  CHECK(bench.row("crashes_unprepared").at("samples") == "2");
}

TEST_CASE("plugins are ranked together only if they had the same input and gave the same answer") {
  const auto [departure, message] =
      GENERATE(table<std::string, std::string>({{"none", "NULL"},
                                                {"subtracts", "has another answer"},
                                                {"has_other_input", "has other input"}}));
  Bench bench;
  bench.environment = {"NAMESAKE=" + departure};
  CHECK(bench
            .run(sweep("kernel = 'vector_add'\ndevices = 'cpu'\nthreads = 1\nparams = { n = 99 }"),
                 {"--plugin-dir", fixture_folder("namesake")})
            .status == 0);
  CHECK(bench.column("SELECT status FROM results") == Texts{"ok", "ok"});
  CHECK_THAT(bench.trial_of("namesake").at("message"), contains(message));
  CHECK(bench.value("SELECT count(DISTINCT question_id) || count(*) FROM best") ==
        (departure == "none" ? "11" : "22"));
}

TEST_CASE("a plugin with no arrays is checked as far as it can be") {
  const Bench bench;
  const auto run_with = [&](const Texts& folders) {
    Arguments arguments{"run", "--kernel", "square", "--samples", "3"};
    for (const std::string& folder : folders) {
      arguments.insert(arguments.end(), {"--plugin-dir", fixture_folder(folder)});
    }
    return bench.ksweep(arguments);
  };
  run_with({"plain", "cubes"});
  CHECK(bench.column("SELECT status || checks FROM best") == Texts(2, R"(ok["check","can_fail"])"));
  CHECK_THAT(run_with({"no_reset"}).err, contains("unverified") && contains("nothing has run"));
}

}  // namespace
}  // namespace ksweep::test
