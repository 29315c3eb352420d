// Which cluster, GPUs and memory a submission's jobs ask for, and what they are told.
#include "login_node.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

// Of two shards, the first has the GPU trial.
constexpr const char* mixed = R"([measure]
samples = 3
[[sweep]]
kernel = "vector_add"
variants = "simple"
devices = "gpu"
block = 128
[[sweep]]
kernel = "gate"
devices = "cpu"
)";
constexpr const char* numbers_its_jobs = R"sh(echo "4$(wc -l <"$0.calls")")sh";

// Returns whether all went well.
bool submit(const MockCluster& node, bool by_script, const std::string& experiment,
            const std::string& site, Arguments options = {}) {
  if (!by_script) return node.submit(experiment, site, options).status == 0;
  options.emplace_back("--dry-run");
  node.write("submit.sh", node.submit(experiment, site, options).out);
  return node.shell({"bash", "submit.sh"}).status == 0;
}

Texts calls_of(const MockCluster& node, const std::string& name) {
  return split_words(node.calls(name), "\n");
}

TEST_CASE("the cluster that takes the shards gets every later command") {
  const MockCluster node;
  node.mock("sbatch", "echo 'a notice' >&2; echo '41;far'");
  REQUIRE(submit(node, GENERATE(false, true), steps(2), "clusters = 'near,far'"));
  CHECK_THAT(read_file(node.folder() / "shard.sh"), contains("#SBATCH --clusters=near,far\n"));
  const std::string name = "experiment-" + node.folder().filename().string().substr(0, 8);
  node.mock("squeue", fmt::format("case $* in *--clusters=far*) echo 'CLUSTER: far'; "
                                  "echo '41|0|RUNNING|n7|{}|0';; esac",
                                  name));
  CHECK_THAT(node.states(), contains("0,running"));
  CHECK_THAT(node.ksweep({"jobs", "--list", "--format", "csv"}).out, contains(",1,1,0,0,"));
  CHECK(node.ksweep({"jobs", "--cancel"}).status == 0);
  CHECK(node.calls("scancel") == "--clusters=far 41\n");
  node.mock("squeue", "");
  CHECK(node.ksweep({"jobs", "--resubmit"}).status == 0);
  const Texts calls = calls_of(node, "sbatch");
  REQUIRE(calls.size() == 4);
  for (const int later : {1, 2, 3}) CHECK(calls[later].starts_with("--clusters=far "));
}

TEST_CASE("a campaign of the local cluster stays there, whatever is exported later") {
  MockCluster node;
  node.mock("sbatch", "echo \"$SLURM_CLUSTERS$SBATCH_CLUSTERS\" >>elsewhere; echo 41");
  node.mock("squeue", "echo \"$SLURM_CLUSTERS\" >>elsewhere");
  REQUIRE(node.submit(steps(1), "").status == 0);
  node.environment.insert(node.environment.end(), {"SLURM_CLUSTERS=far", "SBATCH_CLUSTERS=far"});
  CHECK(node.ksweep({"jobs", "--resubmit"}).status == 0);
  CHECK(read_file(node.path("elsewhere")) == "\n\n\n\n\n");
  CHECK_THAT(node.calls("sbatch") + node.calls("squeue"), !contains("--clusters"));
}

TEST_CASE("a shard with only CPU trials asks for no GPU, and runs without one") {
  SKIP_UNLESS(KSWEEP_HAVE_CUDA, "this build has no GPU trials");
  const MockCluster node;
  node.mock("sbatch", numbers_its_jobs);
  const std::string site =
      "gres = 'gpu:l40:1,scratch:10'\nsbatch = '--gpu-bind=closest --nice=5'\nmax_running = 1";
  REQUIRE(submit(node, GENERATE(false, true), mixed, site, {"--shards", "2"}));
  const Texts calls = calls_of(node, "sbatch");
  REQUIRE(calls.size() == 3);
  CHECK_THAT(calls[0], contains("--array=0%1 ") && contains("/shard.sh"));
  CHECK_THAT(calls[1],
             contains("--array=1%1 ") && contains("afterany:41 ") && contains("/cpu-shard.sh"));
  CHECK_THAT(calls[2], contains("afterany:41:42 "));
  CHECK_THAT(read_file(node.folder() / "cpu-shard.sh"),
             contains("#SBATCH --gres=scratch:10\n#SBATCH --nice=5\n") && !contains("--gpu"));

  CHECK(node.run_shard(0, {"CUDA_VISIBLE_DEVICES="}).status == 2);
  CHECK(node.run_shard(1, {"CUDA_VISIBLE_DEVICES="}).status == 0);
  CHECK(node.run_merge().status == 3);
  CHECK(node.column("SELECT kernel || ' ' || status FROM results") == Texts{"gate ok"});
  CHECK_THAT(node.ksweep({"jobs", "--resubmit"}).out, contains("shard 0 again"));
}

TEST_CASE("an edit of shard.sh holds for the shards that ask for no GPU") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "gres = 'gpu:1'").status == 0);
  node.write((node.folder() / "shard.sh").string(), "#!/bin/bash\n#SBATCH -G 1 --mem=9G\ntrue\n");
  CHECK(node.ksweep({"jobs", "--resubmit"}).status == 0);
  CHECK_THAT(calls_of(node, "sbatch").at(2), contains("/cpu-shard.sh"));
  CHECK(read_file(node.folder() / "cpu-shard.sh") == "#!/bin/bash\n#SBATCH --mem=9G\ntrue\n");
}

TEST_CASE("a shard keeps its GPU if the profile or an external program may need it") {
  const MockCluster node;
  const auto asks_for_none = [&](const std::string& experiment, const std::string& more) {
    const Finished run = node.submit(experiment, "gres = 'gpu:1'\n" + more, {"--dry-run"});
    REQUIRE(run.status == 0);
    return run.out.find("cpu-shard.sh") != std::string::npos;
  };
  CHECK(asks_for_none(steps(1), ""));
  CHECK(!asks_for_none(steps(1), "always_gpu = true"));
  CHECK(!asks_for_none(steps(1), "sbatch = '--mem-per-gpu=8G'"));
  CHECK(!asks_for_none("[[sweep]]\nkernel = 'command'\nparams = { command = ['true'] }", ""));
}

TEST_CASE("where Slurm takes no job without a GPU, CPU shards ask for one after all") {
  const MockCluster node;
  node.mock("sbatch", "case $* in *cpu-shard.sh) echo QOSMinGRES >&2; exit 1;; esac; echo 41");
  REQUIRE(submit(node, GENERATE(false, true), steps(1), "gres = 'gpu:1'"));
  CHECK_THAT(calls_of(node, "sbatch").at(1), contains("--array=0 ") && contains("/shard.sh"));
}

TEST_CASE("if Slurm refuses the second array, the first is cancelled") {
  SKIP_UNLESS(KSWEEP_HAVE_CUDA, "this build has no GPU trials");
  const MockCluster node;
  node.mock("sbatch", "case $* in *--array=1*) echo QOSMaxSubmit >&2; exit 1;; esac; echo 41");
  CHECK(node.submit(mixed, "gres = 'gpu:1'", {"--shards", "2"}).status == 2);
  CHECK(node.calls("scancel") == "41\n");
  CHECK(!fs::exists(node.path("jobs")));
}

TEST_CASE("the merge job asks for memory in the way that the shards do, or in its own") {
  const MockCluster node;
  const auto merge_script = [&](const std::string& site) {
    const std::string all = node.submit(steps(1), site, {"--dry-run"}).out;
    CHECK_THAT(all, contains("#SBATCH --mem-per-cpu=4G\n"));
    return all.substr(all.find("# Merges"));
  };
  CHECK_THAT(merge_script("mem_per_cpu = '4G'"),
             contains("--mem-per-cpu=2G\n") && !contains("--mem="));
  CHECK_THAT(merge_script("mem_per_cpu = '4G'\n[merge]\nmemory = '2G'"),
             contains("--mem=2G\n") && !contains("--mem-per-cpu"));
}

TEST_CASE("jobs quotes Slurm's last words in the forms before and since 25.05") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "").status == 0);
  const std::string start = GENERATE("slurmstepd: ", "[2026-01-31T09:30:00.123] ");
  const std::string words = GENERATE("*** JOB 42 ON n7 CANCELLED AT 09:30 DUE TO TIME LIMIT ***",
                                     "Detected 1 oom_kill event in StepId=42.batch.");
  node.write((node.folder() / "shard-0.log").string(),
             fmt::format("shard 0: job 42 starts\n{0}error: {1}\n{0}error: *** REASON: x ***\n"
                         "0 trials. Campaign in shard-0.db\n",
                         start, words));
  CHECK_THAT(node.states(), contains(words + " *** REASON: x ***"));
}

TEST_CASE("the jobs get --reuse") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "", {"--reuse", "7"}).status == 0);
  CHECK(node.run_shard(0).status == 0);
  CHECK(node.run_merge().status == 0);
  CHECK(node.value("SELECT json_extract(measure, '$.reuse') FROM provenance") == "7");
}

TEST_CASE("a shard refuses to run once a file that only the plugin knows of has changed") {
  const MockCluster node;
  node.write("header-0", "old");
  REQUIRE(node.submit(steps(2), "", {"--shards", "2"}).status == 0);
  CHECK(node.run_shard(0).status == 0);
  node.write("header-0", "new");
  const Finished refused = node.run_shard(1);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("has changed since this campaign's first job"));
  node.write("header-0", "old");
  CHECK(node.run_shard(1).status == 0);
}

TEST_CASE("mpirun is told to spread ranks over a job's nodes, unless it has options") {
  SKIP_UNLESS(fs::exists(program("ksweep-worker-mpi")), "ksweep was built without MPI");
  MockCluster node;
  node.mock("mpirun", "env | grep _mapping_policy >policy; exit 1");
  node.environment.emplace_back("SLURM_JOB_NUM_NODES=2");
  node.run(steps(1), {"--ranks", "2"});
  CHECK_THAT(read_file(node.path("policy")),
             contains("base_mapping_policy=node\n") && contains("=node:oversubscribe\n"));
  node.environment.emplace_back("KSWEEP_LAUNCHER=mpirun --npernode 2");
  node.run(steps(1), {"--ranks", "2"});
  CHECK_THAT(read_file(node.path("policy")), !contains("=node"));
}

}  // namespace
}  // namespace ksweep::test
