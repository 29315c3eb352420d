// `ksweep profile`.
#include "stand_in.hpp"
#include "support/catch.hpp"
#include "support/session.hpp"
#include "support/toolkits.hpp"

namespace ksweep::test {
namespace {

std::string stored_trial(const Session& session, const std::string& device,
                         const std::string& cache = "cold") {
  session.ksweep({"run", "--kernel", "vector_add", "--device", device, "--set", "n=1e6",
                  "--samples", "2", "--cache", cache});
  return session.value("SELECT trial_id FROM results");
}

// Stands in for a recent ncu: prints a raw page in the locale's way, or runs what follows the
// user's last flag.
void add_ncu(Session& session, const std::string& dram_metric = "dram__bytes_read.sum") {
  add_program(session, "bin/ncu", "dram=" + dram_metric + R"sh(
if [ "$1" = --import ]; then
  [ -e "$2" ] || exit 1
  echo '"ID","Kernel Name","'$dram'","mine","other.avg","other.max"'
  echo '"","","byte","%","",""'
  case ${LC_ALL:-$LANG} in
    de_DE*) echo '"0","add(float*, int)","8.000.512","1,5","7","9"' ;;
    *) echo '"0","add(float*, int)","8,000,512","1.5","7","9"' ;;
  esac
  exit
fi
echo "$@" > flags
while [ "$1" != --users-flag ]; do
  [ "$1" = --export ] && case $2 in *.ncu-rep) echo report >"$2" ;; *) echo >"$2.ncu-repz" ;; esac
  shift
done
shift; exec "$@")sh");
}

// Of a trial that is made to look like a GPU's.
Finished profile(const Session& session, const std::string& cache, const Arguments& options) {
  Arguments command{"profile", stored_trial(session, "cpu", cache), "--device", "cpu"};
  session.query("UPDATE trial SET device = 'cuda:0'");
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("--users-flag");
  return session.ksweep(command);
}

TEST_CASE("profile stores a profiler's counters and none of its times") {
  Session session;
  add_ncu(session, GENERATE("dram__bytes_read.sum", "dram__bytes_op_read.sum"));
  session.environment.emplace_back(GENERATE("LC_ALL=C", "LC_ALL=de_DE.UTF-8"));
  const std::string trial = stored_trial(session, "cpu");
  CHECK_THAT(session.ksweep({"profile", trial}).err, contains("ran on the CPU"));
  session.query("UPDATE trial SET device = 'cuda:0'");

  const Finished run =
      session.ksweep({"profile", trial.substr(0, 6), "--device", "cpu", "--metrics", "mine",
                      "--output", "kept", "--", "--users-flag"});
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(read_file(session.path("flags")),
             contains("--clock-control none") && contains("--nvtx-include run/") &&
                 contains("--range-filter ::1") && contains("--timer=events"));
  CHECK(read_file(session.path("kept.ncu-rep")) == "report\n");
  CHECK(session.value("SELECT count(*) FROM results") == "1");
  for (int repeat = 0; repeat < 2; ++repeat)
    session.ksweep({"merge", "results.db", "--db", "copy.db"});
  CHECK(
      session
          .ksweep(
              {"query", "--format", "csv", "--db", "copy.db",
               "SELECT function, metric, value, unit FROM counters JOIN results USING (trial_id)"})
          .out ==
      "function,metric,value,unit\n\"add(float*, int)\",dram__bytes_read.sum,8000512,byte\n"
      "\"add(float*, int)\",mine,1.5,%\n");
}

TEST_CASE("profile flushes the caches only for a cold trial, unless the user says otherwise") {
  const auto flags = [](const std::string& cache, const Arguments& options) {
    Session session;
    add_ncu(session);
    CHECK(profile(session, cache, options).status == 0);
    return read_file(session.path("flags"));
  };
  CHECK_THAT(flags("cold", {"--"}), contains("--cache-control all"));
  CHECK_THAT(flags("hot", {"--"}), contains("--cache-control none"));
  CHECK_THAT(flags("hot", {"--", "--cache-control", "all", "--clock-control=base"}),
             !contains("-control none"));
}

TEST_CASE("profile stores every suffix of a bare metric, and names one that it did not get") {
  Session session;
  add_ncu(session);
  const Finished run = profile(session, "cold", {"--metrics", "other,typo", "--"});
  CHECK_THAT(run.err, contains("no counter named 'typo'") && !contains("'other'"));
  CHECK(session.value("SELECT sum(value) FROM counters WHERE metric LIKE 'other.%'") == "16.0");
}

TEST_CASE("a replay on the CPU has one NVTX range, for the trial's own run") {
  SKIP_UNLESS(KSWEEP_HAVE_CUDA, "NVTX comes with the CUDA toolkit");
  Session session;
  add_program(session, "bin/nsys", R"(while [ "$1" != --last ]; do shift; done; shift; exec "$@")");
  const std::string trial = stored_trial(session, "cpu", GENERATE("cold", "hot"));
  session.environment.insert(
      session.environment.end(),
      {"NVTX_INJECTION64_PATH=" + (build_directory() / "tests/libnvtx_listener.so").string(),
       "RANGES=" + session.path("ranges")});
  CHECK(session.ksweep({"profile", trial, "--tool", "nsys", "-o", "t", "--", "--last"}).status ==
        0);
  CHECK(read_file(session.path("ranges")) == "run\n");
}

TEST_CASE("profile reads real counters of the timed kernel alone", "[gpu]") {
  SKIP_UNLESS(has_gpu() && find_cuda_tool("ncu"), "no GPU, or no ncu");
  const Session session;
  const Finished run = session.ksweep({"profile", stored_trial(session, "cuda:0")});
  SKIP_UNLESS(run.err.find("ERR_NVGPUCTRPERM") == std::string::npos,
              "the GPU's counters are closed");
  INFO(run.err);
  REQUIRE(run.status == 0);
  CHECK(session.value("SELECT count(DISTINCT launch) FROM counters") == "1");
  // Two vectors of a million floats.
  CHECK(session.number("SELECT value FROM counters WHERE metric = 'dram__bytes_read.sum'") >= 8e6);
}

}  // namespace
}  // namespace ksweep::test
