// `ksweep doctor` and `ksweep profile`.
#include <filesystem>

#include "inspect/diagnosis.hpp"
#include "stand_in.hpp"
#include "support/catch.hpp"
#include "support/session.hpp"
#include "support/toolkits.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("doctor lists toolkits, runs a kernel, and tells Colab users to change the runtime") {
  Session session;
  add_program(session, "other cuda/bin/nvcc",
              "echo 'Cuda compilation tools, release 12.8, V12.8.93'");
  add_program(session, "old/bin/nvcc", "echo 'Cuda compilation tools, release 11.5, V11.5.119'");
  session.environment.insert(session.environment.end(),
                             {"CUDACXX=", "CUDA_VISIBLE_DEVICES=", "COLAB_RELEASE_TAG=1"});
  const Finished run = session.ksweep({"doctor"});
  CHECK(run.status == 0);
  for (const char* words :
       {"old/bin (active); too old", "CUDA 12.8 in", "other cuda/bin':\"$PATH\"",
        "Change runtime type", "can be created", "was verified on cpu"}) {
    CHECK_THAT(run.out, contains(words));
  }
  CHECK_FALSE(std::filesystem::exists(session.database()));
}

TEST_CASE("doctor exits with 1 for a broken plugin or a foreign database") {
  const Session session;
  session.write("results.db", "notes");
  const Finished run =
      session.ksweep({"doctor", "--plugin-dir", build_directory() / "tests/plugins/broken"});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, contains("FAULT  database") && contains("it has ABI version 2"));
}

TEST_CASE("doctor tells machine code from PTX from no code at all") {
  const auto verdict = [](const TextList& built_for) {
    return diagnose_gpus({.gpus = {{.label = "cuda:0", .architecture = "sm_89"}}}, built_for, false)
        .back();
  };
  CHECK(verdict({"75", "80"}).level == Finding::Level::ok);
  CHECK(verdict({"75"}).level == Finding::Level::note);
  CHECK(verdict({"75-real", "90"}).level == Finding::Level::fault);
  CHECK(verdict({"90"}).remedy == "build again with -DKSWEEP_CUDA_ARCH=89");
}

std::string stored_trial(const Session& session, const std::string& device) {
  session.ksweep(
      {"run", "--kernel", "vector_add", "--device", device, "--set", "n=1e6", "--samples", "2"});
  return session.value("SELECT trial_id FROM results");
}

TEST_CASE("profile stores a profiler's counters and none of its times") {
  Session session;
  // Stands in for ncu: runs what follows the user's flag, or prints a raw page.
  add_program(session, "bin/ncu", R"sh(
if [ "$1" = --import ]; then
  echo '"ID","Kernel Name","dram__bytes_read.sum","mine","other"'
  echo '"","","byte","%",""'
  echo '"0","add(float*, int)","8,000,512","1.5","7"'
  exit
fi
echo "$@" > flags
while [ "$1" != --users-flag ]; do [ "$1" = --export ] && echo report > "$2.ncu-rep"; shift; done
shift; exec "$@")sh");
  const std::string trial = stored_trial(session, "cpu");
  CHECK_THAT(session.ksweep({"profile", trial}).err, contains("ran on the CPU"));
  session.query("UPDATE trial SET device = 'cuda:0'");

  const Finished run =
      session.ksweep({"profile", trial.substr(0, 6), "--device", "cpu", "--metrics", "mine",
                      "--output", "kept", "--", "--users-flag"});
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(read_file(session.path("flags")),
             contains("--clock-control none") && contains("--nvtx-include run/"));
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
