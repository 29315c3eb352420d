// One trial on several MPI ranks or several GPUs.
#include <csignal>

#include "bench.hpp"

namespace ksweep::test {
namespace {

bool has_mpi() {
  return std::filesystem::exists(program("ksweep-worker-mpi")) &&
         Process({"sh", "-c", "command -v mpirun"}).wait().status == 0;
}
constexpr const char* no_mpi = "MPI is not installed, or ksweep was built without it";

std::string cores_of(const std::string& process) {
  const std::string status = read_file("/proc/" + process + "/status");
  const std::size_t start = std::min(status.find("Cpus_allowed_list"), status.size());
  return status.substr(start, status.find('\n', start) - start);
}

struct SplitBench : Bench {
  SplitBench() { environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("split")}; }

  Finished run_split(const std::string& lines, const std::string& measure = "samples = 3") const {
    return run(sweep("kernel = 'split'\n" + lines, measure));
  }
  Texts statuses() const {
    return column("SELECT variant || ' ' || status FROM results ORDER BY 1");
  }
  std::string message(const std::string& variant) const { return trial_of(variant).at("message"); }
};

std::string bundled_kernels(const std::string& lines) {
  return sweep("kernel = 'pi'\nparams = { n = [1, 1000003], rule = ['left', 'midpoint'] }\n" +
               lines) +
         "[[sweep]]\nkernel = 'triangles'\nparams = { graph = ['kron:11', 'grid:1x2'] }\n" + lines;
}

std::string outer_products(const std::string& lines) {
  return "\n[[sweep]]\nkernel = 'outer_product'\nzip = ['rows', 'cols']\n"
         "params = { rows = [1, 301], cols = [8, 77], gather = [false, true] }\n" +
         lines;
}

TEST_CASE("the bundled kernels are right on 2 and 3 ranks") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const Bench bench;
  const std::string lines = "devices = 'cpu'\nvariants = 'default'\nranks = [2, 3]\nthreads = 1\n";
  const Finished run = bench.run(bundled_kernels(lines) + outer_products(lines));
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(
      bench.column("SELECT kernel || ranks || ' ' || count(*) FROM best GROUP BY kernel, ranks") ==
      Texts{"outer_product2 4", "outer_product3 4", "pi2 4", "pi3 4", "triangles2 2",
            "triangles3 2"});
  CHECK_THAT(run.out, contains("ranks"));
  bench.ksweep({"report", "--output", "report.html"});
  CHECK_THAT(read_file(bench.path("report.html")), contains("Time by ranks"));
}

TEST_CASE("an answer that ranks share is saved whole") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const Bench bench;
  const std::string lines = "kernel = 'triangles'\ndevices = 'cpu'\nranks = 2\nthreads = 1\n";
  CHECK(bench.run(sweep(lines + "params = { graph = 'kron:8' }"), {"--save", "out"}).status == 0);
  const std::string id = bench.value("SELECT substr(question_id, 1, 12) FROM results");
  CHECK(read_file(bench.path("out/triangles-graph=kron_8-" + id + ".csv")) ==
        "count\n" + bench.value("SELECT json_extract(outputs, '$.count') FROM results") + "\n");
}

TEST_CASE("the slowest rank sets a sample's time, and every rank's time and share are stored") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const SplitBench bench;
  REQUIRE(bench.run_split("devices = 'cpu'\nvariants = 'lingers'\nranks = 3").status == 0);
  CHECK(bench.column("SELECT part || ' ' || count(*) || ' ' || max(share) FROM timing_parts "
                     "WHERE kind = 'rank' GROUP BY part") ==
        Texts{"0 3 0.4", "1 3 0.3", "2 3 0.3"});
  CHECK(bench.value("SELECT count(*) FROM timings t WHERE ms = (SELECT max(ms) FROM timing_parts "
                    "WHERE kind = 'rank' AND sample = t.sample)") == "3");
  CHECK(bench.number("SELECT min_ms FROM results") >= 20);
  CHECK(bench.value("SELECT count(*) FROM timing_parts WHERE kind = 'communication'") == "9");
  CHECK(bench.value("SELECT count(*) FROM results, json_each(placement) "
                    "WHERE json_extract(value, '$.host') = host") == "3");

  const std::string id = bench.value("SELECT trial_id FROM results");
  CHECK_THAT(bench.ksweep({"show", id}).out, contains("communication"));
  CHECK(bench.ksweep({"rerun", id}).status == 0);
  CHECK(bench.column("SELECT DISTINCT ranks || series_id FROM results").size() == 1);
}

TEST_CASE("ranks agree on warm-up and on the number of samples, and can be zipped and resumed") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const SplitBench bench;
  const std::string experiment =
      "[measure]\ncache = 'hot'\nmax_time = '200ms'\n[[sweep]]\nkernel = 'split'\ndevices = 'cpu'\n"
      "variants = ['right', 'one_rank']\nranks = [1, 2]\nzip = ['ranks', 'n']\n"
      "params = { n = [5e6, 9e6], step = 64 }\n";
  const Finished run = bench.run(experiment);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, contains("split/one_rank on several GPUs or ranks are left out"));
  CHECK(bench.column("SELECT variant || ranks || ' ' || json_extract(params, '$.n') FROM results "
                     "WHERE status = 'ok' ORDER BY 1") ==
        Texts{"one_rank1 5000000", "right1 5000000", "right2 9000000"});
  CHECK_THAT(bench.run(experiment, {"--resume"}).err, contains("3 already done"));
}

TEST_CASE("a rank that fails costs one trial, and is named") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const SplitBench bench;
  CHECK(bench
            .run_split("devices = 'cpu'\nranks = 3\nvariants = ['throws', 'keeps_silent', "
                       "'lacks_memory', 'spoils', 'keeps_its_part', 'crashes', 'exits', 'right']")
            .status == 1);
  CHECK(bench.statuses() == Texts{"crashes crashed", "exits crashed", "keeps_its_part wrong",
                                  "keeps_silent error", "lacks_memory out_of_memory", "right ok",
                                  "spoils wrong", "throws error"});
  CHECK(bench.message("throws") == "on rank 2: it gave up");
  CHECK_THAT(bench.message("spoils"), contains("on rank 2: 1 of 10 elements"));
  CHECK_THAT(bench.message("crashes"), contains("a rank died of signal 11"));
  CHECK_THAT(bench.message("keeps_silent"), contains("did not make the same collective calls"));
}

TEST_CASE("a problem that one rank cannot build fails alone") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const SplitBench bench;
  bench.run_split(
      "devices = 'cpu'\nranks = 2\nvariants = 'right'\nparams = { unreadable = [true, false] }");
  CHECK(bench.column("SELECT coalesce(message, status) FROM results ORDER BY 1") ==
        Texts{"ok", "while building the problem: on rank 1: the input is unreadable"});
}

TEST_CASE("ranks are not pinned together, nor outlive a time-out, an interrupt or a kill") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  const int signal = GENERATE(0, SIGINT, SIGKILL);
  SplitBench bench;
  bench.environment.emplace_back("OMP_PROC_BIND=true");
  bench.write("e.toml", sweep("kernel = 'split'\ndevices = 'cpu'\nranks = 2\nvariants = 'hangs'",
                              signal == 0 ? "timeout = '3s'" : ""));
  const auto process = bench.start({"run", "e.toml"});
  const std::string mark = "hanging ";
  REQUIRE(eventually([&] { return process->err_so_far().find(mark) != std::string::npos; }));
  const std::string said = process->err_so_far();
  const std::string rank = std::to_string(std::stoi(said.substr(said.find(mark) + mark.size())));
  if (signal != 0) CHECK(cores_of(rank) == cores_of("self"));
  kill(process->pid(), signal);
  process->wait();
  CHECK(eventually([&] { return read_file("/proc/" + rank + "/cmdline").empty(); }));
  CHECK(bench.column("SELECT status FROM results") == (signal == 0 ? Texts{"timeout"} : Texts{}));
}

TEST_CASE("a launcher that is missing or wrong is named with its remedy") {
  SKIP_UNLESS(has_mpi(), no_mpi);
  SplitBench bench;
  const std::string lines = "devices = 'cpu'\nvariants = 'right'\nranks = [1, 2]";
  bench.environment.emplace_back("KSWEEP_LAUNCHER=no-such-launcher --fast");
  const Finished refused = bench.run_split(lines);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("'no-such-launcher', which was not found"));
  CHECK_FALSE(std::filesystem::exists(bench.database()));

  // As srun does when it is not told which MPI to serve: the ranks do not find each other.
  bench.write("alone.sh", "shift 2\nexec mpirun -n 1 \"$@\"\n");
  bench.environment.emplace_back("KSWEEP_LAUNCHER=sh alone.sh");
  CHECK_THAT(bench.run_split(lines).err, contains("MPI counts 1 of the 2 ranks"));
  CHECK(bench.column("SELECT status FROM results ORDER BY ranks") == Texts{"ok", "error"});
}

TEST_CASE("without the worker for MPI, ranks are refused and the rest runs") {
  const Bench bench;
  for (const char* name : {"ksweep", "ksweep-worker", "plugins/pi.so"}) {
    std::filesystem::copy(program(name), bench.path("."));
  }
  const auto run_on = [&](const char* ranks) {
    return Process({bench.path("ksweep"), "run", "--kernel=pi", "--set=n=10", "--device=cpu",
                    "--samples=1", "--db", bench.database(), "--ranks", ranks})
        .wait();
  };
  CHECK(run_on("1").status == 0);
  const Finished refused = run_on("1,2");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("built without MPI"));
}

TEST_CASE("an outer product that does not fit is recorded, and the sweep goes on") {
  const Bench bench;
  const Finished run = bench.run(sweep(
      "kernel = 'outer_product'\nzip = ['rows', 'cols']\nparams = { rows = [4e6, 33, 2], cols "
      "= [4e6, 1028, 40001] }\ndevices = 'cpu'"));
  CHECK(run.status == 1);
  CHECK(bench.column("SELECT status FROM results ORDER BY started_at") ==
        Texts{"out_of_memory", "ok", "ok"});
}

TEST_CASE("a rate is set against the device's ceiling, and an impossible one is flagged") {
  const SplitBench bench;
  const Finished run = bench.run_split(
      "devices = 'cpu'\nvariants = 'lingers'\nparams = { bytes = [100.0, 2e7, 1e15] }");
  CHECK(run.status == 0);
  CHECK(bench.column("SELECT coalesce(ceiling, '') || impossible FROM results ORDER BY "
                     "json_extract(params, '$.bytes')") == Texts{"0", "memory0", "memory1"});
  CHECK(bench.value("SELECT count(*) FROM results WHERE abs(ceiling_share * ceiling_rate * "
                    "median_ms / 1000 / json_extract(params, '$.bytes') - 1) < 1e-9") == "2");
  CHECK_THAT(run.out, contains("% memory"));
  CHECK_THAT(run.out, contains("impossibly fast"));
}

TEST_CASE("a trial on several GPUs stores each one's time and share", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const SplitBench bench;
  const Finished run = bench.run_split("devices = 'cuda:0+cuda:0+cuda:0'");
  CHECK(run.status == 0);
  CHECK_THAT(run.err, contains("split/one_gpu on several GPUs or ranks are left out"));
  CHECK(bench.value("SELECT device || ' ' || timer FROM best") == "cuda:0+cuda:0+cuda:0 events");
  CHECK(bench.column("SELECT part || ' ' || count(*) || ' ' || max(share) FROM timing_parts "
                     "WHERE kind = 'gpu' GROUP BY part") ==
        Texts{"0 cuda:0 3 0.4", "1 cuda:0 3 0.3", "2 cuda:0 3 0.3"});
  // The parts spin for 1, 2 and 3 units. One after another they would end at 1, 3 and 6.
  const auto part_ms = [&](const std::string& part) {
    return bench.number("SELECT min(ms) FROM timing_parts WHERE part = '" + part + " cuda:0'");
  };
  CHECK(part_ms("0") < part_ms("1"));
  CHECK(part_ms("2") < 4.5 * part_ms("0"));
  CHECK(part_ms("2") <= bench.number("SELECT min_ms FROM results"));

  CHECK(
      bench.run(bundled_kernels("devices = ['cuda:0+cuda:0', 'cuda:0+cuda:0+cuda:0']\n")).status ==
      0);
  CHECK(bench.value("SELECT count(*) FROM results WHERE status = 'ok' AND kernel != 'split'") ==
        "24");
}

TEST_CASE("ranks share the GPUs, and pass their memory to each other", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  SKIP_UNLESS(has_mpi(), no_mpi);
  const SplitBench bench;
  const std::string lines = "devices = 'gpu'\nranks = 2\n";
  const Finished run = bench.run(bundled_kernels(lines) + outer_products(lines) +
                                 "[[sweep]]\nkernel = 'split'\nparams = { n = 9e6 }\n" + lines);
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(bench.number("SELECT count(*) FROM results WHERE status = 'ok' AND ranks = 2") >= 17);
  CHECK(bench.value("SELECT count(*) FROM results, json_each(placement) WHERE kernel = 'split' AND "
                    "json_extract(value, '$.uuid') LIKE 'GPU-%'") == "2");
}

TEST_CASE("an outer product is right in every shape, and one that does not fit is survived",
          "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const Bench bench;
  const Finished run = bench.run(
      sweep("kernel = 'outer_product'\ndevices = 'cuda:0'\nzip = ['rows', 'cols']\nblock = [1, "
            "'7x3x2', '32x8', 1024]\ngrid = ['auto', '3x2']\nparams = { rows = [4e6, 1, 333, 50], "
            "cols = [4e6, 1, 1028, 4099], rows_per_thread = [1, 5] }"));
  CHECK(run.status == 1);
  CHECK(bench.column("SELECT DISTINCT json_extract(params, '$.rows') || ' ' || status FROM results "
                     "ORDER BY 1") == Texts{"1 ok", "333 ok", "4000000 out_of_memory", "50 ok"});
}

}  // namespace
}  // namespace ksweep::test
