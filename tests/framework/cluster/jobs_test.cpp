// What happens in the jobs, and to those that go wrong. The real scripts run, but not under Slurm.
#include <csignal>

#include "login_node.hpp"

namespace ksweep::test {
namespace {

// Runs shard 0 until it reaches a step that is held, and warns it of the time limit.
Finished run_out_of_time(const MockCluster& node, int step, const Arguments& before = {}) {
  const std::size_t times = node.times_reached(step);
  const auto job = node.start_shard(0, before);
  node.await(step, times + 1);
  kill(job->pid(), SIGUSR1);
  return job->wait();
}

TEST_CASE("a job loads its modules, and keeps to the CPUs and GPUs that it was given") {
  const MockCluster node;
  node.write("init.sh", R"(module() {
    if [[ $1 == purge ]]; then LOADEDMODULES=''; return; fi
    export LOADEDMODULES=$LOADEDMODULES:$2 CUDA_VISIBLE_DEVICES=0,1,2,3
  })");
  const std::string site =
      "module_init = 'init.sh'\nmodule_purge = true\nmodules = ['gcc/12\u00A0cuda', 'mpi']\n"
      "setup = 'export OMP_PLACES=cores'";
  REQUIRE(node.submit(steps(2), site, {"--shards", "2", "--threads", "all"}).status == 0);
  CHECK(node.run_shard(0, {"SLURM_CPUS_PER_TASK=1", "LOADEDMODULES=old", "CUDA_VISIBLE_DEVICES=2"})
            .status == 0);
  CHECK(node.run_shard(1, {"SLURM_CPUS_ON_NODE=1", "env", "-u", "CUDA_VISIBLE_DEVICES"}).status ==
        0);
  CHECK(node.run_merge().status == 0);
  CHECK(node.recorded("CUDA_VISIBLE_DEVICES") == Texts{"", "2"});
  CHECK(node.recorded("LOADEDMODULES") == Texts{":gcc/12:cuda:mpi"});
  CHECK(node.recorded("OMP_PLACES") == Texts{"cores"});
  CHECK(node.column("SELECT DISTINCT threads FROM results") == Texts{"1"});
  CHECK_THAT(node.ksweep({"show"}).out,
             contains("SLURM_JOB_ID=42") && contains("SLURMD_NODENAME=n7") && contains("gcc/12"));
}

TEST_CASE("a module that does not load ends the job, and `jobs` says so") {
  const MockCluster node;
  node.write("init.sh", "module() { echo \"no module $2\" >&2; false; }");
  REQUIRE(node.submit(steps(1), "module_init = 'init.sh'\nmodules = 'cuda'").status == 0);
  const Finished job = node.run_shard(0);
  CHECK(job.status == 2);
  node.write((node.folder() / "shard-0.log").string(), job.out + job.err);
  CHECK_THAT(node.states(), contains("0,stopped,0,") && contains("no module cuda"));
}

TEST_CASE("a missing module_init ends the job") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "module_init = 'absent.sh'").status == 0);
  const Finished job = node.run_shard(0);
  CHECK(job.status == 2);
  CHECK_THAT(job.err, contains("absent.sh"));
}

TEST_CASE("a site's script that makes the shell strict changes nothing") {
  const MockCluster node;
  node.write("strict.sh", "set -euo pipefail");
  const char* site = GENERATE("module_init = 'strict.sh'", "setup = 'source ./strict.sh'");
  REQUIRE(node.submit(steps(2), site).status == 0);
  node.mock("squeue", "echo RUNNING");
  node.hold(0);
  CHECK_THAT(run_out_of_time(node, 0).out, contains("requeuing"));
  node.release(0);
  node.write("fail-1", "");
  CHECK(node.run_shard(0).status == 0);
}

TEST_CASE("a copy of a campaign can be merged, but not resubmitted") {
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "").status == 0);
  node.write("fail-1", "");
  CHECK(node.run_shard(0).status == 0);
  fs::copy(node.path("jobs"), node.path("copy"), fs::copy_options::recursive);
  const std::string copy = node.root() / "copy" / node.folder().filename();
  const Finished refused = node.ksweep({"jobs", copy, "--retry-failed"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("copied or moved from " + node.path("jobs")));
  CHECK(lines_in(node.calls("sbatch")) == 2);
  CHECK_THAT(node.ksweep({"jobs", copy, "--merge"}).out, contains("Added 2 trials"));
}

TEST_CASE("merging shards reports a trial that differs from the database's") {
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "").status == 0);
  REQUIRE(node.run_shard(0).status == 0);
  REQUIRE(node.ksweep({"jobs", "--merge"}).status == 0);
  node.query("UPDATE trial SET median_ms = 7 WHERE key = 1");
  const Finished merged = node.ksweep({"jobs", "--merge"});
  CHECK(merged.status == 1);
  CHECK_THAT(merged.err, contains("but 7.0 in the database") && contains("shard-0.db"));
}

TEST_CASE("a job that goes on measures a disturbed trial again, but only once") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "").status == 0);
  const Session shard;
  fs::create_symlink(node.folder() / "shard-0.db", shard.database());
  for (const char* stored : {"1", "2", "2"}) {
    fs::remove(node.folder() / "shard-0.done");
    REQUIRE(node.run_shard(0).status == 0);
    CHECK(shard.value("SELECT count(*) FROM results") == stored);
    shard.query("UPDATE trial SET disturbed = 1");
  }
}

TEST_CASE("a job that never stores a trial is not requeued for ever") {
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "").status == 0);
  node.mock("squeue", "echo RUNNING");
  node.hold(0);
  node.hold(1);
  for (int i = 0; i < 2; ++i) run_out_of_time(node, 0);
  node.release(0);  // progress, so the count begins again
  for (int i = 0; i < 3; ++i) CHECK_THAT(run_out_of_time(node, 1).out, contains("requeuing"));
  CHECK_THAT(run_out_of_time(node, 1).err, contains("raise --time"));
  CHECK(lines_in(node.calls("scontrol")) == 5);
  CHECK_THAT(node.calls("scontrol"), contains("requeue 41_0\n"));
}

TEST_CASE("a job is requeued whatever the modules and the user have set, or says why not") {
  const MockCluster node;
  node.write("init.sh", "module() { PATH=/usr/bin:/bin; unset SLURM_CONF; }");
  REQUIRE(node.submit(steps(1), "module_init = 'init.sh'\nmodule_purge = true").status == 0);
  node.hold(0);
  const auto terminated = [&] {
    const std::size_t times = node.times_reached(0);
    const auto job =
        node.start_shard(0, {"SQUEUE_PARTITION=other", "SLURM_CONF=" + node.write("conf", "")});
    node.await(0, times + 1);
    kill(job->pid(), SIGTERM);
    return job->wait();
  };
  node.mock("squeue", R"sh([ "$(wc -l <"$0.calls")" -gt 1 ] || exit 1
    [ -n "$SQUEUE_PARTITION" ] || [ -z "$SLURM_CONF" ] || echo RUNNING)sh");
  CHECK_THAT(terminated().out, contains("requeuing"));
  node.mock("squeue", "echo COMPLETING");
  CHECK_THAT(terminated().err, contains("not requeuing job 41_0, which is COMPLETING"));
  node.mock("squeue", "");
  CHECK_THAT(terminated().err, contains("not shown by squeue"));
  CHECK(node.calls("scontrol") == "requeue 41_0\n");
  node.mock("scontrol", "exit 1");
  CHECK_THAT(run_out_of_time(node, 0).err, contains("scontrol did not requeue"));
}

TEST_CASE("a profile's --no-requeue is honoured") {
  const MockCluster node;
  REQUIRE(node.submit(steps(1), "sbatch = '--no-requeue'").status == 0);
  CHECK_THAT(read_file(node.folder() / "shard.sh"), !contains("#SBATCH --requeue"));
  node.mock("squeue", "echo RUNNING");
  node.hold(0);
  CHECK_THAT(run_out_of_time(node, 0).err, contains("--resubmit"));
  CHECK(node.calls("scontrol").empty());
}

TEST_CASE("a launcher that is stopped as it starts is a failure only if the job goes on") {
  SKIP_UNLESS(fs::exists(program("ksweep-worker-mpi")), "ksweep was built without MPI");
  const MockCluster node;
  node.mock("srun", "exit 143");
  REQUIRE(node.submit(steps(1), "tasks_per_node = 2\nlauncher = 'srun'", {"--ranks", "2"}).status ==
          0);
  node.mock("scontrol", "echo 'JobId=42 JobState=RUNNING PreemptTime=2026-01-01T00:00:00'");
  CHECK(node.run_shard(0).status == 143);
  CHECK_THAT(node.states(), contains("0,stopped,0,1,0,"));
  node.mock("scontrol", "printf 'JobId=%s PreemptTime=%s\\n' 421 2026-01-01T00:00:00 42 None");
  CHECK(node.run_shard(0).status == 0);
  CHECK_THAT(node.states(), contains("0,finished,1,1,1,"));
}

TEST_CASE("a shard is not run twice at once, whoever owns its job") {
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "", {"--shards", "2"}).status == 0);
  node.hold(0);
  const auto first = node.start_shard(0);
  node.await(0);
  CHECK_THAT(node.run_shard(0).err, contains("another job is running this shard"));
  node.release(0);
  CHECK(first->wait().status == 0);

  const std::string name = "experiment-" + node.folder().filename().string().substr(0, 8);
  const auto queue_of_colleague = [&](const std::string& job) {
    node.mock("squeue", fmt::format("case $* in *--user*) ;; *) echo '{}|54321';; esac", job));
    return node.ksweep({"jobs", "--resubmit"});
  };
  CHECK_THAT(queue_of_colleague("43|N/A|PENDING||" + name + "-merge").err,
             contains("another user's"));
  CHECK_THAT(queue_of_colleague("41|1|RUNNING|n7|" + name).out, contains("No shard"));
}

TEST_CASE("all threads means the same in every job of a campaign") {
  const MockCluster node;
  REQUIRE(node.submit(steps(3), "", {"--threads", "all"}).status == 0);
  node.hold(2);
  run_out_of_time(node, 2, {"SLURM_CPUS_ON_NODE=1"});
  node.release(2);
  CHECK(node.run_shard(0, {"SLURM_CPUS_ON_NODE=2"}).status == 0);
  CHECK(node.run_merge().status == 0);
  node.check_each_step_once(3);
  CHECK(node.column("SELECT DISTINCT threads FROM results") == Texts{"1"});
}

TEST_CASE("the trials that a node's further CPUs make are counted") {
  SKIP_UNLESS(Process({"sh", "-c", "[ $(nproc) -gt 1 ]"}).wait().status == 0, "only one CPU");
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "sbatch = '--exclusive'", {"--threads", "1,all"}).status == 0);
  CHECK(node.run_shard(0, {"SLURM_CPUS_ON_NODE=2"}).status == 0);
  CHECK_THAT(node.ksweep({"jobs"}).out, contains("4 of 4 trials stored"));
}

TEST_CASE("a problem that no job could build is recorded as a time-out") {
  const MockCluster node;
  const std::string experiment = "[measure]\nsetup_timeout = '2h'\n[[sweep]]\nkernel = 'gate'";
  REQUIRE(node.submit(experiment, "time = 1\nsave_before = '30s'").status == 0);
  node.hold(0);
  CHECK(node.run_shard(0).status == 0);
  CHECK(node.run_merge().status == 1);
  CHECK(node.column("SELECT status FROM results") == Texts{"timeout"});
  CHECK_THAT(node.value("SELECT message FROM results"), contains("site profile's time"));
}

TEST_CASE("a job that is requeued on another model of CPU repeats nothing") {
  const MockCluster node;
  const Arguments other_node{"unshare",
                             "--mount",
                             "sh",
                             "-c",
                             R"(mount --bind "$0" /proc/cpuinfo && exec "$@")",
                             node.write("cpuinfo", "model name : Another CPU\n")};
  Arguments attempt = other_node;
  attempt.emplace_back("true");
  SKIP_UNLESS(node.shell(attempt).status == 0, "no mount namespace can be made");
  REQUIRE(node.submit(steps(4), "").status == 0);
  node.hold(2);
  run_out_of_time(node, 2, other_node);
  node.release(2);
  CHECK(node.run_shard(0).status == 0);
  CHECK_THAT(node.run_merge().err, contains("different models") && contains("Another CPU"));
  node.check_each_step_once(4);
}

TEST_CASE("a time budget is not renewed by requeuing") {
  const MockCluster node;
  REQUIRE(node.submit(steps(4), "", {"--budget-time", "1h", "--strategy", "all"}).status == 0);
  node.write((node.folder() / "shard-0.progress").string(), R"({"seconds":3600.5})");
  CHECK(node.run_shard(0).status == 0);
  CHECK_THAT(node.states(), contains("0,finished,0,4,"));
}

TEST_CASE("a failed trial is no failed job, and is repeated only on request") {
  const MockCluster node;
  REQUIRE(node.submit(steps(4), "", {"--shards", "2"}).status == 0);
  node.write("fail-3", "");
  for (const int shard : {0, 1}) CHECK(node.run_shard(shard).status == 0);
  CHECK(node.run_merge().status == 1);
  CHECK_THAT(node.states(), contains("1,finished,2,2,1,41_1,n7"));
  CHECK_THAT(node.ksweep({"jobs", "--resubmit"}).out, contains("No shard"));
  CHECK(lines_in(node.calls("sbatch")) == 2);

  fs::remove(node.path("fail-3"));
  CHECK(node.ksweep({"jobs", "--retry-failed"}).status == 0);
  CHECK_THAT(node.calls("sbatch"), contains("--array=1 "));
  CHECK(node.run_shard(1).status == 0);
  CHECK(node.run_merge().status == 0);
  CHECK(node.column("SELECT status || ' ' || count(*) FROM results GROUP BY superseded, status") ==
        Texts{"ok 4", "error 1"});
}

TEST_CASE("the merge takes what is sound, and missing or damaged shards are resubmitted") {
  const MockCluster node;
  REQUIRE(node.submit(steps(10), "", {"--shards", "5"}).status == 0);
  for (const int shard : {0, 1, 2, 3}) CHECK(node.run_shard(shard).status == 0);
  fs::resize_file(node.folder() / "shard-0.db", 6000);
  fs::remove(node.folder() / "shard-1.db");
  node.write((node.folder() / "shard-2.db").string(), "not a database");
  const Finished partial = node.run_merge();
  CHECK(partial.status == 3);
  CHECK_THAT(partial.err,
             contains("shard 0 is left out") && contains("shards 0-2,4 did not finish"));
  node.check_each_step_once(2);
  CHECK_THAT(node.states(),
             contains("1,damaged") && contains("4,stopped") && contains("never started"));

  CHECK(node.ksweep({"jobs", "--resubmit"}).status == 0);
  CHECK_THAT(node.calls("sbatch"), contains("--array=0-2,4 "));
  for (const int shard : {0, 1, 2, 4}) CHECK(node.run_shard(shard).status == 0);
  CHECK_THAT(node.run_merge().out, contains("Added 8 trials"));
  CHECK_THAT(node.run_merge().out, contains("Added 0 trials"));
  node.check_each_step_once(10);
  CHECK_THAT(node.ksweep({"jobs", "--list", "--format", "csv"}).out, contains(",5,0,5,0,10,0,yes"));
}

TEST_CASE("a shard that cannot be read is left alone, and no damaged copy is overwritten") {
  const MockCluster node;
  REQUIRE(node.submit(steps(2), "", {"--shards", "2"}).status == 0);
  for (const int shard : {0, 1}) CHECK(node.run_shard(shard).status == 0);
  const fs::path database = node.folder() / "shard-0.db";
  // SQLite cannot open the first, and the system cannot follow the second.
  const fs::path obstacle = database.string() + GENERATE("-wal", "");
  if (obstacle == database) fs::rename(database, node.path("sound.db"));
  fs::create_symlink(obstacle, obstacle);
  CHECK_THAT(node.states(), contains("0,unreadable,1,"));
  const Finished refused = node.ksweep({"jobs", "--resubmit"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, contains("shard 0 is left as it is"));
  CHECK(lines_in(node.calls("sbatch")) == 2);
  CHECK(node.run_merge().status == 3);
  fs::remove(obstacle);
  if (obstacle == database) fs::rename(node.path("sound.db"), database);
  CHECK(node.run_merge().status == 0);
  node.check_each_step_once(2);

  for (const char* text : {"first", "second"}) {
    node.write(database.string(), text);
    CHECK(node.ksweep({"jobs", "--resubmit"}).status == 0);
  }
  CHECK(read_file(node.folder() / "shard-0.damaged") == "first");
  CHECK(read_file(node.folder() / "shard-0.damaged-2") == "second");
}

TEST_CASE("a shard refuses to run once an input or a plugin has changed") {
  const MockCluster node;
  node.write("input", "one");
  fs::create_directory(node.path("mine"));
  fs::copy(build_directory() / "tests/plugins/gate", node.path("mine"));
  const std::string plugin = read_file(node.path("mine/gate.so"));
  REQUIRE(node.submit(steps(2), "environment = { KSWEEP_PLUGIN_PATH = '' }",
                      {"--set", "file=input", "--plugin-dir", "mine"})
              .status == 0);
  node.write("input", "two");
  CHECK_THAT(node.run_shard(0).err, contains("/input has changed"));
  node.write("input", "one");
  node.write("mine/gate.so", plugin + "rebuilt");
  CHECK_THAT(node.run_shard(0).err, contains("gate.so for gate has changed"));
  node.write("mine/gate.so", plugin);
  CHECK(node.run_shard(0).status == 0);
  CHECK(node.calls("scontrol").empty());
}

TEST_CASE("a shard that finds no GPU fails, and does not pass for finished") {
  SKIP_UNLESS(KSWEEP_HAVE_CUDA, "this build has no GPU trials");
  const MockCluster node;
  REQUIRE(node.submit("[[sweep]]\nkernel = 'pi'", "gres = 'gpu:1'").status == 0);
  const Finished job = node.run_shard(0, {"CUDA_VISIBLE_DEVICES="});
  CHECK(job.status == 2);
  CHECK_THAT(job.err, contains("has no GPU for this job"));
  CHECK_THAT(node.states(), contains("0,stopped"));
}

TEST_CASE("a frozen .cu file is compiled with its headers, whatever became of the original",
          "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const MockCluster node;
  node.write("one.h", "constexpr float one = 1;");
  node.write("fill.cu", R"(/* ksweep
[sweep]
params = { n = 64, size = "n", arguments = ["out float y[n]", "int n"] }
*/
#include "one.h"
__global__ void fill(float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = one;
})");
  REQUIRE(node.ksweep({"submit", "fill.cu", "--site", node.write("site.toml", "gres = 'gpu:1'")})
              .status == 0);
  node.write("fill.cu", "an edit");
  CHECK(node.run_shard(0, {"CUDA_VISIBLE_DEVICES=0"}).status == 0);
  CHECK(node.run_merge().status == 0);
  CHECK(node.value("SELECT json_extract(params, '$.file') FROM results") == "fill.cu");
}

}  // namespace
}  // namespace ksweep::test
