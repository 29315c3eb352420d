// Timers, launch records and faults on a real GPU.
#include "bench.hpp"

namespace ksweep::test {
namespace {

struct GpuBench : Bench {
  GpuBench() { environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("gpu")}; }

  Finished run_variants(const std::string& variants,
                        const std::string& measure = "samples = 3") const {
    return run(sweep("kernel = 'gpu_probe'\ndevices = 'cuda:0'\nvariants = " + variants, measure));
  }
};

TEST_CASE("every block shape is run, or skipped with its reason, and its launch is recorded",
          "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const GpuBench bench;
  const Finished run =
      bench.run(sweep("kernel = 'vector_add'\ndevices = 'cuda:0'\nparams = { n = 100003 }\ngrid = "
                      "['auto', '3x2x2']\n"
                      "block = [1, 1024, '16x16', '8x8x4', '7x3x2', '64x32', '1x1x128']"),
                {"--cache", "cold"});
  CHECK(run.status == 0);
  CHECK(bench.value(
            "SELECT count(*) FROM results WHERE status = 'ok' AND timer IN ('cupti', 'events') AND "
            "registers > 0 "
            "AND occupancy > 0 AND occupancy <= 1 AND grid_x > 0 AND device_uuid LIKE 'GPU-%' "
            "AND driver IS NOT NULL AND toolkit LIKE 'CUDA %'") == "10");
  CHECK(bench.value(
            "SELECT count(*) FROM launches WHERE grid_x = 3 AND grid_y = 2 AND grid_z = 2") == "5");
  CHECK(bench.column("SELECT DISTINCT message FROM results WHERE status = 'skipped' ORDER BY 1") ==
        Texts{"the block 1x1x128 has z = 128; a GPU allows 64",
              "the block 64x32 has 2048 threads; a GPU allows 1024"});
  CHECK(bench.column("SELECT DISTINCT phase FROM timings ORDER BY 1") ==
        Texts{"download", "load", "prepare", "reference", "run", "upload"});
}

TEST_CASE("a GPU fault costs one trial", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const GpuBench bench;
  CHECK(
      bench
          .run_variants("['not_async', 'does_nothing', 'right_once', 'bad_launch', 'small_blocks', "
                        "'allocates', 'illegal_address', 'right']")
          .status == 1);
  CHECK(bench.column("SELECT variant || ' ' || status FROM results ORDER BY 1") ==
        Texts{"allocates out_of_memory", "bad_launch error", "does_nothing wrong",
              "illegal_address crashed", "not_async ok", "right ok", "right_once wrong",
              "small_blocks skipped"});
  CHECK_THAT(bench.trial_of("illegal_address").at("message"), contains("illegal memory access"));
}

TEST_CASE("a kernel that outlasts the time-out is recorded, and the GPU is used again", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const GpuBench bench;
  bench.run_variants("['slow', 'right']", "timeout = '1s'");
  CHECK(bench.column("SELECT variant || ' ' || status FROM results ORDER BY started_at") ==
        Texts{"slow timeout", "right ok"});
}

TEST_CASE("no work escapes any timer", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const std::string timer = GENERATE("auto", "events", "gated");
  const GpuBench bench;
  CHECK(bench
            .run_variants("['right', 'not_async', 'synchronises', '*_stream', 'hidden_*']",
                          "samples = 3\ntimer = '" + timer + "'")
            .status == 0);
  // These sleep for a millisecond, or spin for two million cycles, which no clock gets through in
  // a quarter of that.
  CHECK(bench.value("SELECT count(*) FROM results WHERE min_ms > 0.25 AND "
                    "(variant LIKE '%stream' OR variant LIKE 'hidden%')") == "6");
  if (timer == "gated") {
    CHECK(bench.trial_of("right").at("timer") == "gated");
    CHECK_THAT(bench.trial_of("synchronises").at("message"), contains("cannot be gated"));
  } else {
    CHECK(bench.value("SELECT count(*) FROM best") == "1");
  }
}

TEST_CASE("work of another program is waited for, and then marks the trial", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  // Each session has locks of its own, so the two do not know of each other.
  const GpuBench foreign;
  foreign.write("e.toml", sweep("kernel = 'gpu_probe'\ndevices = 'cuda:0'\nvariants = 'slow'"));
  const auto other = foreign.start({"run", "e.toml", "--warmup", "10"});
  const GpuBench bench;
  REQUIRE(eventually(
      [&] { return bench.ksweep({"doctor"}).out.find("is busy") != std::string::npos; }));
  CHECK_THAT(bench.run_variants("'right'").err, contains("another program is using cuda:0"));
  CHECK(bench.value("SELECT disturbed || (SELECT count(*) FROM best) FROM results") == "10");
}

TEST_CASE("the cupti timer sees every stream, and breaks a run down by kernel", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const GpuBench bench;
  CHECK(bench
            .run_variants("['right', 'synchronises', 'own_stream', 'several']",
                          "samples = 3\ntimer = 'cupti'")
            .status == 0);
  const Record right = bench.trial_of("right");
  SKIP_UNLESS(!right.at("message").starts_with("not timed by cupti"), right.at("message"));
  CHECK(bench.column("SELECT DISTINCT timer || ' ' || status FROM results") == Texts{"cupti ok"});
  CHECK(std::stod(bench.trial_of("own_stream").at("min_ms")) > 0.25);
  const std::string parts =
      " FROM timing_parts JOIN results USING (trial_id) WHERE kind = 'kernel' AND variant = ";
  CHECK(bench.value("SELECT min(ms)" + parts + "'right'") == right.at("min_ms"));
  CHECK(bench.column("SELECT part || ' ' || count(*)" + parts + "'several' GROUP BY part") ==
        Texts{"(memset) 3", "number 3", "number_in_small_blocks 3"});
}

TEST_CASE("a run's energy is measured on request, and its rate is set against a ceiling", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const GpuBench bench;
  CHECK(bench.run(sweep("kernel = 'pi'\ndevices = 'cuda:0'\nvariants = 'tuned'"), {"--energy"})
            .status == 0);
  const Record trial = bench.trial_of("tuned");
  CHECK(trial.at("ceiling") + trial.at("impossible") == "fp640");
  SKIP_UNLESS(!trial.at("message").starts_with("no energy"), trial.at("message"));
  const double watts = bench.number("SELECT energy_j / median_ms * 1000 FROM results");
  CHECK((watts > 5 && watts < 2000));
}

}  // namespace
}  // namespace ksweep::test
