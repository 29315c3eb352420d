// Finding and loading plugins, and the bundled pi and vector_add on every device that is here.
#include <cmath>

#include "bench.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("each unusable file gets its own message, and the other plugins still work") {
  const Bench bench;
  bench.write("more/notes.so", "not a library");
  bench.write("more/cut_short.so",
              read_file(fixture_folder("plain") + "/plain.so").substr(0, 2000));
  const Finished run =
      bench.run(sweep("kernel = 'vector_add'\ndevices = 'cpu'\nthreads = 1\nparams = { n = 100 }"),
                {"--plugin-dir", fixture_folder("broken"), "--plugin-dir", "more"});
  CHECK(run.status == 0);
  CHECK(bench.column("SELECT variant || ' ' || status FROM results") == Texts{"openmp ok"});
  for (const char* words :
       {"notes.so is left out: it is not a plugin", "cut_short.so is left out",
        "no_entry.so is left out: it is not a plugin: it exports no ksweep_plugin_entry",
        "other_abi.so is left out: it has ABI version 2, and this ksweep has 1",
        "lacks_library.so is left out: it lacks a library (libabsent.so",
        "crashes.so is left out: while it was loading, the worker died of signal 6",
        "repeats.so repeats the variant 'openmp' of the kernel 'vector_add'"}) {
    CHECK_THAT(run.err, contains(words));
  }
  CHECK_THAT(run.err, !contains("Bad file descriptor"));
}

TEST_CASE("two plain C plugins' variants of one kernel are ranked together") {
  const Bench bench;
  const Finished run =
      bench.ksweep({"--plugin-dir", fixture_folder("plain"), "run", "--kernel", "square",
                    "--samples", "3", "--plugin-dir", fixture_folder("rival")});
  CHECK(run.status == 0);
  CHECK(bench.column("SELECT variant || status || outputs FROM results ORDER BY 1") ==
        Texts{R"(multiplyok{"square":144})", R"(rivalok{"square":144})"});
  CHECK(bench.value("SELECT count(*) FROM best") == "1");
}

TEST_CASE("list shows variants, and parameters with their defaults") {
  const Bench bench;
  CHECK_THAT(bench.ksweep({"list"}).out, contains("simd (default)") && contains("1000000000") &&
                                             contains("left, midpoint") && contains("vector_add"));
  CHECK_THAT(bench.ksweep({"list", "pi", "--format", "json"}).out,
             contains(R"("kernel":"pi","variant":"scalar")") && !contains("vector_add"));
}

long double riemann_sum(int n, long double shift) {
  long double sum = 0;
  for (int i = 0; i < n; ++i) sum += 4 / (1 + std::pow((i + shift) / n, 2));
  return sum / n;
}

void check_pi_on(const std::string& device) {
  const Bench bench;
  const Finished run = bench.run(sweep(
      "kernel = 'pi'\ndevices = '" + device +
          "'\nthreads = [1, 3]\nblock = [256, '7x3x2', 1]\n"
          "params = { n = [1, 7, 255, 256, 1000, 10001, 1000003], rule = ['left', 'midpoint'] }",
      "samples = 1"));
  INFO(run.err);
  CHECK(run.status == 0);
  const std::vector<Record> trials = bench.query(
      "SELECT status, json_extract(params, '$.n') AS n, json_extract(params, '$.rule') AS rule, "
      "json_extract(outputs, '$.value') AS value FROM results");
  CHECK(trials.size() == 14 * (device == "cpu" ? 2 * 2 : 3 * 3));
  std::map<std::string, long double> sums;
  for (const Record& trial : trials) {
    long double& sum = sums[trial.at("n") + trial.at("rule")];
    if (sum == 0) sum = riemann_sum(std::stoi(trial.at("n")), trial.at("rule") == "left" ? 0 : 0.5);
    CHECK(trial.at("status") == "ok");
    CHECK(std::abs(std::stold(trial.at("value")) - sum) < 1e-12);
  }
}

TEST_CASE("pi gives the Riemann sum on the CPU") { check_pi_on("cpu"); }

TEST_CASE("pi gives the Riemann sum on the GPU", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  check_pi_on("cuda:0");
}

TEST_CASE("pi adds a trillion terms on the GPU, where the tutorial runs out of memory", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const Bench bench;
  bench.ksweep({"run", "--kernel", "pi", "--device", "cuda:0", "--set", "n=1e12", "--samples", "1",
                "--warmup", "0"});
  CHECK(bench.column("SELECT variant || ' ' || status FROM results ORDER BY 1") ==
        Texts{"reduction ok", "tuned ok", "tutorial out_of_memory"});
}

}  // namespace
}  // namespace ksweep::test
