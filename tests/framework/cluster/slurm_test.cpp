// Campaigns under a real Slurm, and in a real container.
#include <csignal>
#include <thread>

#include "login_node.hpp"

namespace ksweep::test {
namespace {

std::string test_script(const char* name) { return build_directory() / "tests" / name; }

class RealCluster : public LoginNode {
 public:
  RealCluster() : slurm_({test_script("one-node-slurm"), files_.root()}) {
    REQUIRE(eventually([&] { return slurm_.err_so_far().find('\n') != std::string::npos; }));
    if (!unavailable().empty()) return;
    REQUIRE(slurm_.err_so_far() == "ready\n");
    environment.insert(environment.end(),
                       {"SLURM_CONF=" + files_.path("slurm.conf"), "TMPDIR=" + files_.path("tmp"),
                        "nsenter", fmt::format("--net=/proc/{}/ns/net", slurm_.pid())});
  }
  // Its files are removed next, so nothing may be left to write them.
  ~RealCluster() {
    const std::string first = read_file(fmt::format("/proc/{0}/task/{0}/children", slurm_.pid()));
    if (first.empty()) return;
    kill(std::stoi(first), SIGKILL);
    slurm_.wait();
  }
  RealCluster(const RealCluster&) = delete;
  RealCluster& operator=(const RealCluster&) = delete;

  // Why; empty if it runs.
  std::string unavailable() const {
    return slurm_.err_so_far().starts_with("unavailable") ? slurm_.err_so_far() : "";
  }

  std::string succeed(const Arguments& command) const {
    const Finished run = shell(command);
    INFO(run.err);
    REQUIRE(run.status == 0);
    return run.out;
  }

  void await_empty_queue() const {
    const auto queue = [&] { return succeed({"squeue", "--noheader", "--all"}); };
    const bool is_reached = eventually([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      return queue().empty();
    });
    INFO(queue() << shell({"sh", "-c", "find . -name '*.log' -exec tail -v {} +"}).out);
    REQUIRE(is_reached);
  }

 private:
  Scratch files_;
  Process slurm_;
};

TEST_CASE(
    "under Slurm, shards that run out of time, are preempted or cancelled store each trial once") {
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  const auto third_steps = {8, 9, 10, 11};
  for (const int step : third_steps) node.hold(step);
  REQUIRE(node.submit(steps(16), "time = '20m'", {"--shards", "4"}).status == 0);
  for (const int step : third_steps) node.await(step);
  CHECK(eventually(
      [&] { return node.states().find("3,running,2,4,0,1_3,n1") != std::string::npos; }));

  node.succeed({"scancel", "--batch", "--signal=USR1", "1_0"});  // as the time limit does
  node.succeed({"scancel", "1_2"});
  REQUIRE(eventually([&] {
    return read_file(node.folder() / "shard-0.log").find("requeuing") != std::string::npos;
  }));
  node.succeed({"sbatch", "--partition=urgent", "--cpus-per-task=8", "--wrap", "echo >reached-99"});
  node.await(99);
  for (const int step : third_steps) node.release(step);
  node.await_empty_queue();

  node.check_each_step_once(14);
  CHECK_THAT(node.states(), contains("2,stopped,2,4,") && contains("CANCELLED"));
  CHECK_THAT(node.ksweep({"jobs", "--resubmit"}).out, contains("shard 2 again"));
  node.await_empty_queue();
  node.check_each_step_once(16);
  CHECK_THAT(node.ksweep({"jobs"}).out,
             contains("4 of 4 shards finished; 16 of 16 trials stored; merged"));
  for (const int step : {0, 1, 2, 3, 4, 5, 6, 7}) CHECK(node.times_reached(step) == 1);
  CHECK(node.column("SELECT DISTINCT shard FROM provenance WHERE json_extract(environment, "
                    "'$.SLURM_RESTART_COUNT') > '0' ORDER BY 1") == Texts{"0", "1", "3"});
  CHECK(node.recorded("SLURM_JOB_ID").size() == 5);
  CHECK(node.recorded("SLURMD_NODENAME") == Texts{"n1"});
  CHECK(node.recorded("CUDA_VISIBLE_DEVICES") == Texts{""});
}

TEST_CASE(
    "under Slurm, a campaign in an odd folder is cancelled and resubmitted, and refusals are "
    "explained") {
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  CHECK_THAT(node.submit(steps(3), "partition = 'nope'").err,
             contains("invalid partition specified: nope"));
  CHECK_THAT(node.submit(steps(11), "", {"--shards", "11"}).err, contains("at most 10 shards"));

  const std::string odd = "100%j 'a' \"b\" $c\n#d";
  const std::string db = "--db=" + odd + "/all.db";
  for (const int step : {3, 4}) node.hold(step);
  REQUIRE(node.submit(steps(6),
                      "gres = 'gpu:l40:1'\nalways_gpu = true\nconstraint = 'nomig'\n"
                      "error = 'new logs/%a.err'",
                      {"--shards", "3", db})
              .status == 0);
  for (const int step : {3, 4}) node.await(step);  // and shard 2 waits for a GPU
  CHECK_THAT(node.ksweep({"jobs", "--resubmit", db}).out, contains("No shard"));
  CHECK_THAT(node.ksweep({"jobs", "--cancel", db}).out, contains("Cancelled 3 shards"));
  CHECK_THAT(node.ksweep({"jobs", "--resubmit", db}).out, contains("shards 0-2 again"));
  for (const int step : {3, 4}) node.release(step);
  node.await_empty_queue();

  fs::rename(node.path(odd + "/all.db"), node.database());
  node.check_each_step_once(6);
  CHECK(node.recorded("CUDA_VISIBLE_DEVICES") == Texts{"0", "1"});
  CHECK_THAT(read_file(node.folder(odd) / "shard-2.log"), contains("2 trials: 2 ok"));
  CHECK_THAT(read_file(node.path("new logs/2.err")), contains("in shard 2/3"));
}

TEST_CASE("under Slurm, CPU trials hold no GPU, and keep to the job's memory") {
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  const std::string memory = GENERATE("memory = '600M'", "mem_per_cpu = '300M'");
  const std::string experiment =
      "[[sweep]]\nkernel = 'vector_add'\ndevices = 'cpu'\nparams = { n = [1e3, 2e8] }";
  REQUIRE(node.submit(experiment, "gres = 'gpu:l40:1'\ncpus = 2\n" + memory, {"--samples", "2"})
              .status == 0);
  node.await_empty_queue();
  INFO(read_file(node.folder() / "shard-0.log"));
  CHECK(node.column("SELECT DISTINCT status FROM results ORDER BY 1") ==
        Texts{"ok", "out_of_memory"});
  CHECK(node.recorded("CUDA_VISIBLE_DEVICES") == Texts{""});
}

TEST_CASE("under Slurm, srun gives ranks the CPUs that were asked for, or else the whole node's") {
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  const auto [request, cpus] = GENERATE(table<std::string, std::string>(
      {{"cpus = 3", "6\n6\n"}, {"sbatch = '--exclusive'", "8\n8\n"}}));
  // In place of ksweep, this shows the CPUs of a step.
  fs::permissions(
      node.write("step", "#!/bin/sh\n[ $1 = jobs ] || srun printenv SLURM_CPUS_ON_NODE >cpus"),
      fs::perms::owner_all);
  REQUIRE(node.submit(steps(1), "program = './step'\ntasks_per_node = 2\n" + request).status == 0);
  node.await_empty_queue();
  CHECK(read_file(node.path("cpus")) == cpus);
}

TEST_CASE("under Slurm, srun starts the ranks of a trial") {
  SKIP_UNLESS(fs::exists(program("ksweep-worker-mpi")), "ksweep was built without MPI");
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  SKIP_UNLESS(node.shell({"sh", "-c", "srun --mpi=list 2>&1 | grep pmix"}).status == 0,
              "this Slurm has no PMIx");
  REQUIRE(node.submit(pi_on_ranks, "tasks_per_node = 2\nlauncher = 'srun --mpi=pmix'").status == 0);
  node.await_empty_queue();
  INFO(read_file(node.folder() / "shard-0.log"));
  CHECK(node.column("SELECT ranks || ' ' || status FROM results ORDER BY 1") ==
        Texts{"1 ok", "2 ok"});
  CHECK(node.column("SELECT DISTINCT part FROM timing_parts WHERE kind = 'rank' ORDER BY 1") ==
        Texts{"0", "1"});
  CHECK(node.recorded("KSWEEP_LAUNCHER") == Texts{"srun"});
}

TEST_CASE("under Slurm, mpirun starts the ranks where srun is out of reach, as in a container") {
  SKIP_UNLESS(fs::exists(program("ksweep-worker-mpi")), "ksweep was built without MPI");
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  node.succeed({"sh", "-c",
                "mkdir bin && ln -s /usr/bin/* bin && ln -sf \"$(command -v mpirun)\" bin && "
                "rm -f bin/srun"});
  const std::string site = R"(tasks_per_node = 2
setup = ['PATH=$PWD/bin']
environment = { OMPI_MCA_oob_tcp_if_include = 'lo' })";
  REQUIRE(node.submit(pi_on_ranks, site).status == 0);
  node.await_empty_queue();
  INFO(read_file(node.folder() / "shard-0.log"));
  CHECK(node.column("SELECT ranks || ' ' || status FROM results ORDER BY 1") ==
        Texts{"1 ok", "2 ok"});
}

TEST_CASE(
    "under Slurm, ranks that are stopped for a grace time have not crashed, but others have") {
  SKIP_UNLESS(fs::exists(program("ksweep-worker-mpi")), "ksweep was built without MPI");
  const RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  SKIP_UNLESS(node.shell({"sh", "-c", "srun --mpi=list 2>&1 | grep pmix"}).status == 0,
              "this Slurm has no PMIx");
  node.hold(0);
  REQUIRE(node.submit(steps(1),
                      "partition = 'graceful'\ntasks_per_node = 2\nlauncher = 'srun --mpi=pmix'",
                      {"--ranks", "2"})
              .status == 0);
  node.await(0, 2);
  node.succeed({"sbatch", "--partition=urgent", "--cpus-per-task=8", "--wrap", "true"});
  node.await(0, 4);
  node.succeed({"scancel", "--signal=TERM", "1_0"});  // the steps alone, as before
  node.await_empty_queue();
  INFO(read_file(node.folder() / "shard-0.log"));
  CHECK(node.column("SELECT status FROM results") == Texts{"crashed"});
  CHECK(node.times_reached(0) == 4);
}

TEST_CASE("under Slurm, a job runs and is requeued in an image that has no ksweep") {
  SKIP_UNLESS(is_installed("apptainer"), "apptainer is not installed");
  RealCluster node;
  SKIP_UNLESS(node.unavailable().empty(), node.unavailable());
  node.environment.insert(node.environment.begin(),
                          "APPTAINER_CONFIGDIR=" + node.path("apptainer"));
  const Finished built = node.shell({test_script("small-image"), node.path("small.sif")});
  SKIP_UNLESS(!built.out.starts_with("unavailable"), built.out);
  INFO(built.err);
  REQUIRE(built.status == 0);

  // With --containall only what ksweep binds and passes is there.
  const Scratch elsewhere;
  fs::create_symlink(elsewhere.write("a,b:c/input", "numbers"), node.path("link"));
  node.hold(1);
  const std::string site = fmt::format(R"(gres = 'gpu:l40:1'
always_gpu = true
container = 'small.sif'
container_options = ['--no-privs', '--containall']
environment = {{ GATES = '{}', OMP_PLACES = '$(cores)' }})",
                                       node.root().string());
  REQUIRE(node.submit(steps(3, ", file = 'link'"), site).status == 0);
  node.await(1);
  node.succeed({"scancel", "--batch", "--signal=USR1", "1_0"});
  node.await(1, 2);
  node.release(1);
  node.await_empty_queue();

  node.check_each_step_once(3);
  CHECK(node.recorded("APPTAINER_CONTAINER") == Texts{node.path("small.sif")});
  CHECK(node.recorded("CUDA_VISIBLE_DEVICES") == Texts{"0"});
  CHECK(node.recorded("SLURM_JOB_ID") == Texts{"1"});
  CHECK(node.recorded("SLURM_RESTART_COUNT") == Texts{"NULL", "1"});
  CHECK(node.recorded("OMP_PLACES") == Texts{"$(cores)"});
}

}  // namespace
}  // namespace ksweep::test
