// What happens on the login node: profiles, checks, scripts, and Slurm's refusals.
#include "login_node.hpp"

namespace ksweep::test {
namespace {

constexpr const char* on_gpu =
    "[[sweep]]\nkernel = 'vector_add'\ndevices = 'gpu'\nblock = [64, 128, 256]\n";
// A build without CUDA can only submit GPU trials for another build.
constexpr const char* gpu_site = "gres = 'gpu:l40:2'\nprogram = '/opt/ksweep/bin/ksweep'\n";

std::string shipped(const std::string& name) {
  return read_file(build_directory() / "share/ksweep/cluster" / name);
}

TEST_CASE("a dry run prints the shipped profiles' scripts, and leaves no trace") {
  const MockCluster node;
  const Finished inside =
      node.submit(steps(8), shipped("singularity.toml"), {"--shards", "4", "--dry-run"});
  CHECK(inside.status == 0);
  for (const char* text :
       {"#SBATCH --gres=gpu:l40:1\n", "#SBATCH --time=01:00:00\n", "module load singularity",
        "exec --nv", "--array=0-3", "--dependency=\"afterany:"}) {
    CHECK_THAT(inside.out, contains(text));
  }
  CHECK_THAT(inside.err, contains("8 trials in 4 shards"));
  const Finished spread = node.submit(steps(8), shipped("modules-mpi.toml"), {"--dry-run"});
  for (const char* text : {"#SBATCH --constraint=nomig\n", "#SBATCH --nodes=2\n", "module purge",
                           "export KSWEEP_LAUNCHER='srun --mpi=pmix'\n"}) {
    CHECK_THAT(spread.out, contains(text));
  }
  CHECK_THAT(spread.out.substr(spread.out.find("# Merges")),
             !contains("--gres") && !contains("--nodes"));
  CHECK(node.calls("sbatch").empty());
  CHECK(std::distance(fs::directory_iterator(node.root()), {}) ==
        3);  // the mocks and the two files
}

TEST_CASE("the generated scripts pass shellcheck") {
  SKIP_UNLESS(is_installed("shellcheck"), "shellcheck is not installed");
  const MockCluster node;
  const std::string site = GENERATE(shipped("singularity.toml"), shipped("modules-mpi.toml"),
                                    std::string("sbatch = '--no-requeue'"));
  node.write("submit.sh",
             node.submit(steps(2), site, {"--dry-run", "--tag", "a=$b `c`, \\'\n"}).out);
  REQUIRE(node.shell({"bash", "submit.sh"}).status == 0);
  const Finished check = node.shell(
      {"shellcheck", "submit.sh", node.folder() / "shard.sh", node.folder() / "merge.sh"});
  INFO(check.out);
  CHECK(check.status == 0);
}

TEST_CASE("GPU trials are checked against the GPUs that the profile asks for") {
  const MockCluster node;
  const Arguments dry{"--dry-run"};
  CHECK(node.submit(on_gpu, gpu_site, {"--dry-run", "--device", "cuda:1", "--variant", "simple"})
            .status == 0);
  CHECK(node.submit(on_gpu, "sbatch = '-G 1'\nprogram = 'ksweep'", dry).status == 0);
  CHECK_THAT(node.submit(on_gpu, gpu_site, {"--device", "cuda:2"}).err,
             contains("no device 'cuda:2'"));
  CHECK_THAT(node.submit(on_gpu, gpu_site, {"--set", "m=1"}).err, contains("no parameter 'm'"));
  CHECK_THAT(node.submit(on_gpu, "", dry).err, contains("the site profile asks for none"));
  CHECK_THAT(node.submit(on_gpu, "gres = 'gpu:2'", dry).err,
             contains(KSWEEP_HAVE_CUDA ? "6 trials in 1 shard" : "built without CUDA"));
  CHECK(node.calls("sbatch").empty());
}

TEST_CASE("ranks and threads are checked against the tasks and CPUs that the profile asks for") {
  const MockCluster node;
  const auto check = [&](const std::string& site, int status, const std::string& words) {
    const Finished run =
        node.submit(pi_on_ranks, "program = 'ksweep'\n" + site, {"--dry-run", "--threads", "2"});
    CHECK(run.status == status);
    CHECK_THAT(run.err, contains(words));
  };
  check("launcher = 'srun --mpi=pmix'", 2, "2 ranks, but the profile asks for 1 task");
  check("cpus = 4", 0, "warning: a trial has 2 ranks");
  check("tasks_per_node = 2", 0, "set cpus = 2");
  check("nodes = 2\ncontainer = 'docker://image'", 2, "cannot leave it");
  CHECK_THAT(node.submit(pi_on_ranks, "program = 'ksweep'\nnodes = 2\nlauncher = 'srun'").err,
             !contains("warning"));
}

TEST_CASE("a faulty profile is refused with its line and the remedy") {
  const MockCluster node;
  const std::vector<std::pair<std::string, std::string>> faults{
      {"\npartiton = 'a'",
       "site.toml:2: unknown key 'partiton' in the site profile; did you mean 'partition'?"},
      {"mem = '1G'", "did you mean 'memory'?"},
      {"tasks = 2", "did you mean 'tasks_per_node'?"},
      {"ntasks = 2", "did you mean 'tasks_per_node'?"},
      {"gpus = 1", "did you mean 'gres'?"},
      {"cpus_per_task = 4", "did you mean 'cpus'?"},
      {"[merge]\ntiem = 5", "in [merge]; did you mean 'time'?"},
      {"time = 'soon'", "time must be as"},
      {"memory = '1.5G'", "memory must be a whole number"},
      {"mem_per_cpu = 'much'", "mem_per_cpu must be a whole number"},
      {"memory = '4G'\nmem_per_cpu = '1G'", "only one of --mem and --mem-per-cpu"},
      {"always_gpu = 'yes'", "always_gpu must be true or false"},
      {"[merge]\nclusters = 'other'", "runs on the shards' cluster"},
      {"cpus = 0", "cpus must be a whole number from 1"},
      {"modules = [1]", "each item of modules must be one text"},
      {R"(account = "a\ntouch x")", "account holds a line break"},
      {R"(sbatch = ["--qos=a\ntouch x"])", "holds a line break"},
      {"sbatch = ['#SBATCH -t 5']", "set the key 'time' instead"},
      {"sbatch = ['--mail-type=FAIL --time=5']", "may not hold '--time=5'"},
      {"sbatch = ['--array=0-9']", "use --shards"},
      {"[merge]\nsbatch = '-d after:1'", "remove its --dependency"},
      {"sbatch = ['exclusive']", "sbatch takes options"},
      {"time = '10m'\nsave_before = '9m'", "at most half of time"},
      {"environment = { 'A;B' = 1 }", "cannot name a variable"},
      {"[environment]\ngres = 'gpu:1'", "move it above [environment]"},
      {"gres = 'gpu:1'\nenvironment = { CUDA_VISIBLE_DEVICES = 3 }",
       "Slurm sets CUDA_VISIBLE_DEVICES"},
      {"output = 'a\\b.log'", "backslash"},
      {"output = 'logs/'", "as in 'logs/%A_%a.out'"},
      {"error = 'mocks'", "error names a folder"},
      {"output = '$SCRATCH/%j.out'", "expands no variable"},
      {"container = 'absent.sif'", "there is no container image"},
      {"time = ", "not valid TOML"}};
  for (const auto& [site, words] : faults) {
    const Finished run = node.submit(steps(2), site);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, contains(words));
  }
  CHECK(node.calls("sbatch").empty());
}

TEST_CASE("every option in an item of sbatch counts, but for those in quotes or a comment") {
  const MockCluster node;
  const std::string site = R"(program = 'ksweep'
sbatch = '--comment "a -t 5"  --gres=gpu:1 --no-requeue # not -t 5')";
  REQUIRE(node.submit(on_gpu, site).status == 0);
  CHECK_THAT(read_file(node.folder() / "shard.sh"),
             contains("\n#SBATCH --gres=gpu:1\n") && !contains("#SBATCH --requeue"));
  CHECK_THAT(read_file(node.folder() / "merge.sh"),
             contains("#SBATCH --comment \"a -t 5\"\n") && !contains("--gres"));
}

TEST_CASE("a log's folder is made if its name can be known, and otherwise gets a warning") {
  const MockCluster node;
  const Finished run = node.submit(steps(1), "output = '%u/%x/%j.out'\nerror = 'logs/%A/%a.err'");
  REQUIRE(run.status == 0);
  const std::string user = node.shell({"sh", "-c", "printf %s \"$(id -un)\""}).out;
  const std::string name = "experiment-" + node.folder().filename().string().substr(0, 8);
  CHECK(fs::is_directory(node.root() / user / name));
  CHECK_THAT(run.err, contains("does not make the folder " + node.path("logs/%A")));
}

TEST_CASE("a time limit is read in Slurm's forms and ksweep's, and bounds the time-out") {
  const MockCluster node;
  for (const char* limit : {"8", "'8:00'", "'0:08:00'", "'0-0:8'", "00:08:00", "'8m'", "'450s'"}) {
    INFO(limit);
    CHECK_THAT(node.submit(steps(2), fmt::format("time = {}", limit), {"--dry-run"}).out,
               contains("--timeout 100s\n") && contains("KSWEEP_SETUP_TIMEOUT=100s\n"));
  }
  CHECK_THAT(node.submit(steps(2), "time = '1-0'", {"--dry-run"}).out,
             !contains("--timeout") && !contains("SETUP_TIMEOUT"));
}

TEST_CASE("building a problem, its reference and a trial share the time of one job") {
  const MockCluster node;
  const auto script = [&](const std::string& limits) {
    const std::string experiment = "[measure]\n" + limits + "\n[[sweep]]\nkernel = 'gate'";
    return node.submit(experiment, "time = '60m'", {"--dry-run"}).out;  // 3420 s can be used
  };
  CHECK_THAT(script("setup_timeout = '2h'"),
             contains("SETUP_TIMEOUT=1410s\n") && !contains("--timeout"));
  CHECK_THAT(script("timeout = '2h'\nsetup_timeout = '1m'"),
             contains("--timeout 3300s\n") && !contains("SETUP_TIMEOUT"));
}

TEST_CASE("sbatch gets no variable that overrides the profile or describes another job") {
  MockCluster node;
  node.mock("sbatch", R"(env | grep -E '^(SBATCH|SLURM|SRUN)_' | sort | xargs >>seen; echo 41)");
  node.environment.insert(
      node.environment.end(),
      {"SBATCH_PARTITION=other", "SBATCH_TIMELIMIT=1", "SBATCH_MEM_PER_CPU=1", "SBATCH_GRES=gpu:4",
       "SBATCH_NO_REQUEUE=1", "SBATCH_QOS=low", "SBATCH_WCKEY=w", "SBATCH_ACCOUNT=mine",
       "SLURM_JOB_ID=7", "SLURM_CPU_BIND=none", "SRUN_CPUS_PER_TASK=9", "SLURM_CONF=conf"});
  const std::string site =
      "partition = 'a'\ntime = 60\nmemory = '1G'\ngres = 'gpu:1'\nsbatch = '-q high'\n"
      "[merge]\nsbatch = '--wckey=m'";
  if (GENERATE(false, true)) {
    node.write("submit.sh", node.submit(steps(1), site, {"--dry-run"}).out);
    REQUIRE(node.shell({"bash", "submit.sh"}).status == 0);
  } else {
    REQUIRE(node.submit(steps(1), site).status == 0);
  }
  REQUIRE(node.ksweep({"jobs", "--resubmit"}).status == 0);
  const std::string both =
      "SBATCH_ACCOUNT=mine SBATCH_WCKEY=w SLURM_CONF=conf\nSBATCH_ACCOUNT=mine SLURM_CONF=conf\n";
  CHECK(read_file(node.path("seen")) == both + both);
}

TEST_CASE("the dry run's script submits its campaign only once") {
  const MockCluster node;
  node.write("submit.sh", node.submit(steps(1), "", {"--dry-run"}).out);
  node.mock("sbatch", "exit 1");
  CHECK(node.shell({"bash", "submit.sh"}).status != 0);
  node.mock("sbatch", "echo 41");
  CHECK(node.shell({"bash", "submit.sh"}).status == 0);
  const Finished again = node.shell({"bash", "submit.sh"});
  CHECK(again.status == 2);
  CHECK_THAT(again.err, contains("only once"));
  CHECK(lines_in(node.calls("sbatch")) == 3);
  CHECK(fs::exists(node.folder() / "shard.sh"));
}

TEST_CASE("there are never more shards than trials") {
  const MockCluster node;
  const Finished run = node.submit(steps(3), "max_running = 2", {"--shards", "50"});
  CHECK_THAT(run.err, contains("only work for 3 shards"));
  CHECK_THAT(node.calls("sbatch"), contains("--array=0-2%2 ") && contains("afterany:41 "));
  CHECK(node.submit(steps(3), "", {"--shards", "0"}).status == 2);
}

TEST_CASE("no shard is submitted that the split would leave empty") {
  const MockCluster node;
  const Finished run = node.submit(steps(2), "cpus = 4", {"--threads", "1,2,3,4", "--shards", "5"});
  CHECK_THAT(run.err, contains("only work for 4 shards"));
  for (const int shard : {0, 1, 2, 3}) {
    CHECK(node.run_shard(shard).status == 0);
    CHECK_THAT(node.states(), contains(fmt::format("{},finished,2,2,", shard)));
  }
}

TEST_CASE("without sbatch, or when it refuses, nothing is left behind") {
  MockCluster node;
  node.mock("sbatch", "echo 'sbatch: error: Invalid account' >&2; exit 1");
  const Finished refused = node.submit(steps(2), "");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("sbatch: error: Invalid account"));
  node.environment.emplace_back("PATH=" + node.path("nowhere"));
  const Finished missing = node.submit(steps(2), "");
  CHECK(missing.status == 2);
  CHECK_THAT(missing.err, contains("sbatch is not on the PATH"));
  CHECK(!fs::exists(node.path("jobs")));
}

TEST_CASE("if only the merge job is refused, the shards go on and can be merged by hand") {
  const MockCluster node;
  node.mock("sbatch",
            "case $* in *merge.sh) echo 'sbatch: error: QOSMinGRES'; exit 1;; esac; echo 41");
  const Finished run = node.submit(steps(2), "");
  CHECK(run.status == 3);
  CHECK_THAT(run.err, contains("QOSMinGRES") && contains("--merge`"));
  CHECK(node.run_shard(0).status == 0);
  CHECK(node.ksweep({"jobs", "--merge"}).status == 0);
  node.check_each_step_once(2);
}

TEST_CASE("the dry run's script submits a frozen campaign, in which odd names stay text") {
  const MockCluster node;
  const std::string odd = "a b'c\"d$(touch pwned)`touch pwned`\n#SBATCH %j@ID@\\";
  node.write(odd + "/data/input", "numbers");
  const std::string file = node.write(
      odd + "/" + odd + ".toml",
      steps(2, ", file = 'data/input'") +
          "# END_OF_FILE\n[[sweep]]\nkernel = 'pi'\ndevices = 'cpu'\nvariants = 'scalar'");
  node.write("site.toml", "environment = { OMP_PLACES = '$(touch pwned)' }");
  node.write("submit.sh", node.ksweep({"submit", file, "--site", "site.toml", "--dry-run", "--db",
                                       odd + "/all.db", "--tag", "note=" + odd, "--set", "n=77"})
                              .out);
  REQUIRE(node.shell({"bash", "submit.sh"}).status == 0);
  node.write(odd + "/" + odd + ".toml", "an edit");

  CHECK(node.start_shard(0, {}, odd)->wait().status == 0);
  CHECK(node.shell({"bash", node.folder(odd) / "merge.sh"}).status == 0);
  fs::rename(node.path(odd + "/all.db"), node.database());
  CHECK(node.column("SELECT params || ' ' || status FROM results ORDER BY 1") ==
        Texts{R"({"file":"data/input","step":0} ok)", R"({"file":"data/input","step":1} ok)",
              R"({"n":77,"rule":"left"} ok)"});
  CHECK(node.column("SELECT DISTINCT experiment || json_extract(tags, '$.note') FROM results") ==
        Texts{odd + odd});
  CHECK(node.value("SELECT experiment_path FROM provenance") == file);
  CHECK(node.recorded("OMP_PLACES") == Texts{"$(touch pwned)"});
  CHECK(!fs::exists(node.path("pwned")));
}

}  // namespace
}  // namespace ksweep::test
