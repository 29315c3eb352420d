// `ksweep doctor`.
#include <filesystem>

#include "inspect/diagnosis.hpp"
#include "stand_in.hpp"
#include "support/catch.hpp"
#include "support/session.hpp"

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

}  // namespace
}  // namespace ksweep::test
